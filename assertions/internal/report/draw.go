package report

import (
	"errors"
	"io"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/report/view"
)

// HTML writes a result as one page.
func HTML(w io.Writer, r *Result) error {
	runs, err := r.views()
	if err != nil {
		return err
	}
	return view.WritePage(w, r, runs)
}

// Trees draws the tuple trees of a message or a trace, or a few telling ones, for a terminal.
func Trees(w io.Writer, r *Result, message, trace string) error {
	runs, err := r.views()
	if err != nil {
		return err
	}
	return view.WriteTrees(w, runs, view.Query{Message: message, Trace: trace})
}

// Windowed reports whether the result lacks some spans, which were judged and let go.
func (r *Result) Windowed() bool {
	return slices.ContainsFunc(r.Runs, func(run Run) bool { return run.narrator.Graph != nil && run.narrator.Windowed() })
}

func (r *Result) views() (runs []view.Run, err error) {
	for _, run := range r.Runs {
		if run.narrator.Graph == nil {
			return nil, errors.New("the result holds no spans to show: it did not come from Verify")
		}
		runs = append(runs, view.Run{Graph: run.narrator.Graph, Past: &run.narrator.past.drawn, Findings: run.findingsToShow()})
	}
	return runs, nil
}

// findingsToShow takes the first finding of every rule, expectation, setback and warning before
// any second one, so that each has a tree even if few fit.
func (run *Run) findingsToShow() (shown []view.Finding) {
	var lists [][]Finding
	for _, rule := range run.Rules {
		lists = append(lists, rule.Findings)
	}
	for _, expectation := range run.Expectations {
		lists = append(lists, expectation.Findings)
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
