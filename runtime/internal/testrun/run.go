// Package testrun is what tests of topologies and of plain consumers share: a
// run's folder and verdict, and a search over such runs.
package testrun

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// Run is one run of a test, from its folder to its verdict.
type Run struct {
	Dir      rundir.Dir
	Verified *assertions.Result
	// Failure says why the run is not proved.
	Failure error

	kept bool
}

// New takes a folder that the test named, which is left as it is, or "".
func New(out string) (*Run, error) {
	if out != "" {
		return &Run{Dir: rundir.Dir(out), kept: true}, nil
	}
	dir, err := os.MkdirTemp("", "stormproof-run-") // not the test's own, which is always removed
	return &Run{Dir: rundir.Dir(dir)}, err
}

// Strictly has every warning fail a run, but for those allowed and, if it is faulty, those that faults bring about.
func Strictly(allow, deny []string, faulty bool, ofFaults []string) assertions.Options {
	judging := assertions.Options{Strict: true, Allow: slices.Clone(allow), Deny: deny}
	for _, id := range ofFaults {
		if faulty && !slices.Contains(deny, id) {
			judging.Allow = append(judging.Allow, id)
		}
	}
	return judging
}

// Judge returns an error only if there is no verdict.
func (r *Run) Judge(judging assertions.Options) (err error) {
	if r.Verified, err = assertions.Verify([]string{r.Dir.Traces()}, judging); err == nil && r.Verified.Verdict != assertions.Pass {
		r.Fail("the run is not proved:")
	}
	return err
}

// Fail fails a run that was judged.
func (r *Run) Fail(why string) {
	var account strings.Builder
	_ = r.Verified.WriteText(&account) // a Builder takes everything
	r.Failure = errors.New(why + "\n\n" + account.String())
}

// Check calls a check of the test's own, unless the run has failed already.
func (r *Run) Check(check func() error) {
	if r.Failure != nil {
		return
	}
	if err := survive(check); err != nil {
		r.Failure = fmt.Errorf("the run is proved, but the test's own check fails: %w\n\n%s", err, r.Verified.Account.Text+"\n")
	}
}

// survive makes an error of a panic, which would end the test without the schedule.
func survive(check func() error) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case abandoned:
			panic(problem)
		default:
			err = fmt.Errorf("panic: %v\n%s", problem, debug.Stack())
		}
	}()
	return check()
}

// KeepOrRemove adds the report to a run that it keeps.
func (r *Run) KeepOrRemove(t testing.TB, keep bool) {
	var err error
	switch {
	case r.kept:
	case keep && r.Verified != nil:
		if err, r.kept = r.Dir.SaveReport(r.Verified.WriteHTML), true; r.Failure == nil {
			t.Log(r.WhereKept())
		}
	default:
		err = os.RemoveAll(string(r.Dir))
	}
	if err != nil {
		t.Log(err)
	}
}

// WhereKept is for people.
func (r *Run) WhereKept() string {
	return fmt.Sprintf("The run is kept in %s, and its report is %s", r.Dir, r.Dir.Report())
}
