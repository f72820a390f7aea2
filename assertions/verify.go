// Package assertions proves delivery and ack semantics from the spans of a
// run, or shows the tuple that broke them. docs/contract.md gives the rules.
package assertions

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/suggest"
)

// Verify judges each run whose spans lie under paths. A path is a file, a
// folder to search through, or "-" for standard input.
//
// A run that breaks a rule is no error, but a Result. An error means that
// nothing was judged: an option is wrong, a file is unreadable or damaged, or
// there is no span of the contract.
func Verify(paths []string, opts Options) (*Result, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("no file or folder to verify")
	}
	var collector evidence.Collector
	notes, err := export.ReadBatches(paths, cmp.Or[io.Reader](opts.Stdin, os.Stdin), &collector, opts.Progress)
	if err != nil {
		return nil, err
	}
	runs, err := collector.Runs()
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, nothingToJudge(paths, &collector.Foreign, notes)
	}
	if runs, err = only(opts.Run, runs); err != nil {
		return nil, err
	}
	result := &Result{Verdict: Pass}
	for _, run := range runs {
		judged := judge(graph.Build(run, opts.Crashed), opts)
		result.Runs = append(result.Runs, judged)
		result.Verdict = report.Worse(result.Verdict, judged.Verdict)
	}
	result.Account = report.Total(result.Runs)
	result.Notes = append(notes, unmatchedNames(opts.Crashed, result.Runs)...)
	return result, nil
}

// only returns the run with this id, or all if it is empty.
func only(id string, runs []*evidence.Run) ([]*evidence.Run, error) {
	if id == "" {
		return runs, nil
	}
	var ids []string
	for _, run := range runs {
		if ids = append(ids, run.ID); run.ID == id {
			return []*evidence.Run{run}, nil
		}
	}
	return nil, errors.New("--run: " + suggest.Unknown("run", id, ids))
}

func nothingToJudge(paths []string, foreign *export.Tally, notes []string) error {
	holds := "no spans found"
	if foreign.Spans > 0 {
		holds = fmt.Sprintf("found %s, but none with the attribute %s, so no run is recorded here", foreign, contract.AttrOp)
	}
	if len(notes) > 0 {
		holds += " (" + notes[0] + ")"
	}
	where := plain.List(paths)
	if where == "-" {
		where = "standard input"
	}
	return fmt.Errorf("%s: %s", where, holds)
}

// unmatchedNames is no error, since the named worker's spans may be what is missing.
func unmatchedNames(crashed []string, runs []Run) (notes []string) {
	var known []string
	for _, run := range runs {
		for _, process := range run.Processes {
			known = append(known, process.Worker, process.ID)
		}
	}
	for _, name := range crashed {
		if !slices.Contains(known, name) {
			notes = append(notes, fmt.Sprintf("--crashed %q matches no worker or process%s", name, didYouMean(name, known)))
		}
	}
	return notes
}

func didYouMean(word string, known []string) string {
	if nearest := suggest.Nearest(strings.TrimSpace(word), known); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
