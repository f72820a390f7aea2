package assertions

import (
	"errors"
	"io"

	"github.com/stormproof/stormproof/assertions/internal/report"
)

// WriteText writes the result for a reader who does not know the contract.
func (r *Result) WriteText(w io.Writer) error { return report.Text(w, r.plain()) }

// WriteColouredText is WriteText for a terminal, with each verdict in colour.
func (r *Result) WriteColouredText(w io.Writer) error {
	return report.ColouredText(w, r.plain())
}

// WriteJSON writes the result for programs. The same spans always give the same bytes.
func (r *Result) WriteJSON(w io.Writer) error { return report.JSON(w, r.plain()) }

// WriteJUnit writes the result for CI, with a suite for each run.
func (r *Result) WriteJUnit(w io.Writer) error { return report.JUnit(w, r.plain()) }

// WriteHTML writes the result as one page that loads nothing from outside: the
// verdict and findings, the topology, a timeline, and as many tuple trees as
// fit in about 2 MB. The result must come from Verify, not from its JSON.
func (r *Result) WriteHTML(w io.Writer) error {
	return report.HTML(w, r.plain())
}

// TreeQuery selects tuple trees. Where both fields are set, a tree must match
// both. The zero TreeQuery selects a few telling trees.
type TreeQuery struct {
	// Message is a message id.
	Message string
	// Trace is a trace id in hex. It also finds untracked tuples, and trees whose root is absent.
	Trace string
}

// WriteTrees draws tuple trees as text for a terminal: every attempt of each
// message selected, with a subtree that several share drawn once. It is an
// error if no tree matches. The result must come from Verify.
func (r *Result) WriteTrees(w io.Writer, q TreeQuery) error {
	if !r.plain().Windowed() {
		return report.Trees(w, r.plain(), q.Message, q.Trace)
	} else if r.whole == nil {
		return errors.New("the run was judged window by window, and its trees were let go; Options.Whole keeps them")
	}
	whole, err := r.whole()
	if err != nil {
		return err
	}
	return whole.WriteTrees(w, q)
}

func (r *Result) plain() *report.Result {
	return &report.Result{Account: r.Account, Verdict: r.Verdict, Runs: r.Runs, Notes: r.Notes}
}

// Explain writes what `verify rules` does: all about one rule or warning or, for the empty id, a list of them.
func Explain(w io.Writer, id string) error {
	if id == "" {
		return report.ListRules(w)
	}
	return report.ExplainRule(w, id)
}
