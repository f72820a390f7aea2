package assertions

import (
	"errors"
	"io"

	"github.com/stormproof/stormproof/assertions/internal/view"
)

// WriteHTML writes the result as one page that loads nothing from outside: the
// verdict and findings, the topology, a timeline, and as many tuple trees as
// fit in about 2 MB. The result must come from Verify, not from its JSON.
func (r *Result) WriteHTML(w io.Writer) error {
	runs, err := r.views()
	if err != nil {
		return err
	}
	return view.WritePage(w, r, runs)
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
	runs, err := r.views()
	if err != nil {
		return err
	}
	return view.WriteTrees(w, runs, view.Query{Message: q.Message, Trace: q.Trace})
}

func (r *Result) views() (runs []view.Run, err error) {
	for _, run := range r.Runs {
		if run.graph == nil {
			return nil, errors.New("the result holds no spans to show: it did not come from Verify")
		}
		runs = append(runs, view.Run{Graph: run.graph, Findings: run.findingsToShow()})
	}
	return runs, nil
}

// findingsToShow takes the first finding of every rule, setback and warning before
// any second one, so that each has a tree even if few fit.
func (run *Run) findingsToShow() (shown []view.Finding) {
	var lists [][]Finding
	for _, rule := range run.Rules {
		lists = append(lists, rule.Findings)
	}
	for _, setback := range run.Setbacks {
		lists = append(lists, setback.Findings)
	}
	for _, warning := range run.Warnings {
		lists = append(lists, warning.Findings)
	}
	for nth, more := 0, true; more; nth++ {
		more = false
		for _, list := range lists {
			if nth < len(list) {
				shown, more = append(shown, view.Finding{Trace: list[nth].TraceID, Spans: list[nth].SpanIDs}), true
			}
		}
	}
	return shown
}
