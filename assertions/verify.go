// Package assertions proves delivery and ack semantics from the spans of a
// run, or shows the tuple that broke them. docs/contract.md gives the rules.
package assertions

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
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
// folder to search through, or "-" for standard input. A long run is judged window
// by window, and its files are read again whole if that has left anything unknown.
// For spans that `worker up --keep` deleted, the run's record stands in.
//
// A run that breaks a rule is no error, but a Result. An error means that
// nothing was judged: an option or an expectation is wrong, a file is unreadable
// or damaged, or there is no span of the contract.
func Verify(paths []string, opts Options) (*Result, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("no file or folder to verify")
	}
	result, err := verifySpans(paths, opts)
	if err != nil {
		return nil, err
	}
	return result.withRecords(paths, opts)
}

func verifySpans(paths []string, opts Options) (*Result, error) {
	result, err := verifyOnce(paths, opts)
	if err != nil || !canReadAgain(paths) {
		return result, err
	}
	opts.Whole = true
	result.whole = func() (*Result, error) { return verifyOnce(paths, opts) }
	if slices.ContainsFunc(result.Runs, func(run Run) bool { return run.Blurred }) {
		return result.whole()
	}
	return result, nil
}

// canReadAgain is false for a pipe.
func canReadAgain(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return path == "-" || err != nil || !info.IsDir() && !info.Mode().IsRegular()
	})
}

func verifyOnce(paths []string, opts Options) (*Result, error) {
	v := newVerifier(opts)
	v.collector.Around = func(commit func() []*evidence.Run) { v.turnDue(commit(), false) }
	input, err := export.ReadBatches(paths, cmp.Or[io.Reader](opts.Stdin, os.Stdin), &v.collector, opts.Progress)
	if err != nil {
		return nil, err
	}
	where := plain.List(paths)
	if where == "-" {
		where = "standard input"
	}
	return v.conclude(where, input)
}

// conclude judges the last window of each run.
func (v *verifier) conclude(where string, input *export.Input) (*Result, error) {
	runs, err := v.collector.Runs(input)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, nothingToJudge(where, &v.collector, input.Notes)
	}
	if runs, err = only(v.opts.Run, runs); err != nil {
		return nil, err
	}
	result := &Result{}
	var refusals []error
	for _, run := range runs {
		g := graph.Build(run, &v.pastOf(run).graph, true)
		judged := v.judge(g)
		refusals = append(refusals, judgeExpectations(&judged, g, v.opts.Expect))
		result.add(judged)
	}
	if !slices.Contains(refusals, nil) {
		return nil, refusals[0]
	}
	result.Notes = append(input.Notes, unmatchedNames(v.opts.Crashed, result.Runs)...)
	return result.total(), nil
}

func (r *Result) add(run Run) {
	if len(r.Runs) == 0 {
		r.Verdict = Pass
	}
	r.Runs, r.Verdict = append(r.Runs, run), report.Worse(r.Verdict, run.Verdict)
}

func (r *Result) total() *Result {
	r.Account = report.Total(r.Runs)
	return r
}

// only returns the runs with this id, or all if it is empty. If none has it, the one that has lost its name may be meant.
func only(id string, runs []*evidence.Run) ([]*evidence.Run, error) {
	if id == "" {
		return runs, nil
	}
	byID := map[string][]*evidence.Run{}
	for _, run := range runs {
		byID[run.ID] = append(byID[run.ID], run)
	}
	for _, name := range []string{id, ""} {
		if byID[name] != nil {
			return byID[name], nil
		}
	}
	return nil, errors.New("--run: " + suggest.Unknown("run", id, slices.Sorted(maps.Keys(byID))))
}

func nothingToJudge(where string, collector *evidence.Collector, notes []string) error {
	holds := "no spans found"
	if foreign := &collector.Foreign; foreign.Spans > 0 {
		holds = fmt.Sprintf("found %s, but none with the attribute %s, so no run is recorded here", foreign, contract.AttrOp)
	}
	if len(notes) > 0 {
		holds += " (" + notes[0] + ")"
	}
	if collector.Messaging > 0 {
		holds += ". Ordinary messaging spans cannot prove that no record was lost: they record no commits, those of a process that crashes die with it, " +
			"and a gap in offsets is no loss. docs/consumers.md shows how a consumer records what can"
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
