package assertions

import (
	"io"

	"github.com/stormproof/stormproof/assertions/internal/report"
)

// WriteText writes the result for a reader who does not know the contract.
func (r *Result) WriteText(w io.Writer) error { return report.Text(w, (*report.Result)(r)) }

// WriteColouredText is WriteText for a terminal, with each verdict in colour.
func (r *Result) WriteColouredText(w io.Writer) error {
	return report.ColouredText(w, (*report.Result)(r))
}

// WriteJSON writes the result for programs. The same spans always give the same bytes.
func (r *Result) WriteJSON(w io.Writer) error { return report.JSON(w, (*report.Result)(r)) }

// WriteJUnit writes the result for CI, with a suite for each run.
func (r *Result) WriteJUnit(w io.Writer) error { return report.JUnit(w, (*report.Result)(r)) }

// WriteHTML writes the result as one page that loads nothing from outside: the
// verdict and findings, the topology, a timeline, and as many tuple trees as
// fit in about 2 MB. The result must come from Verify, not from its JSON.
func (r *Result) WriteHTML(w io.Writer) error {
	return report.HTML(w, (*report.Result)(r))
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
	return report.Trees(w, (*report.Result)(r), q.Message, q.Trace)
}

// Explain writes what `verify rules` does: all about one rule or warning or, for the empty id, a list of them.
func Explain(w io.Writer, id string) error {
	if id == "" {
		return report.ListRules(w)
	}
	return report.ExplainRule(w, id)
}
