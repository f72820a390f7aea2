package runtimetest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/search"
)

// SearchOptions change a [Search]. The zero SearchOptions are 100 schedules on three workers.
type SearchOptions struct {
	// Options are those of each run, but for Out and Virtual. With Faults, every run has just these.
	Options
	// Runs is how many schedules to try, and Seed chooses them.
	Runs int
	Seed uint64
	// RealTime is for components that virtual time cannot run, such as those on real
	// sockets. A schedule then takes seconds.
	RealTime bool

	parts func(*layout.Layout) engine.Parts
}

// Trial is one run of a search.
type Trial struct {
	checks   []func(*Result) error
	cleanups []func()
}

// Check adds a check of the test's own, as of what its sink holds. It is called
// after a run that is proved, and an error fails that run.
func (t *Trial) Check(check func(*Result) error) { t.checks = append(t.checks, check) }

// Cleanup adds a function to call after the run and its checks. The last added is called first.
func (t *Trial) Cleanup(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

// Search runs a topology under one schedule of faults after another: crashes, restarts,
// pauses, partitions, broken and slow links, leaves and joins. Each run is judged as by
// [Run]. At the first that fails, Search shrinks the schedule and stops the test
// with the smallest, as Options for Run.
//
// build is called for each run, within its virtual time, and makes everything anew:
// the topology, and the sources, stores and channels that its components share.
func Search(t *testing.T, build func(*Trial) *runtime.Topology, options SearchOptions) {
	t.Helper()
	if err := find(t, build, options); err != nil {
		t.Fatal(err)
	}
}

// searcher makes the runs of one search.
type searcher struct {
	SearchOptions
	t       *testing.T
	build   func(*Trial) *runtime.Topology
	shape   search.Shape
	healthy time.Duration
	failed  *run // the latest
}

// found is the error of a search that found a failure.
type found struct {
	*search.Failure
	text string
}

func (f found) Error() string { return f.text }

func find(t *testing.T, build func(*Trial) *runtime.Topology, options SearchOptions) error {
	if options.Out != "" {
		return errors.New("a search takes no Out: it keeps the run that failed, and says where")
	}
	options.Workers, options.Virtual = cmp.Or(options.Workers, 3), !options.RealTime
	s := &searcher{SearchOptions: options, t: t, build: build}
	only, err := fault.ParseAll(options.Faults)
	if err != nil {
		return err
	}
	tries := 10
	if options.RealTime {
		tries = 3
	}
	failure, err := search.Search{Shape: &s.shape, Runs: cmp.Or(options.Runs, 100), Seed: options.Seed, Only: only, Tries: tries, Try: s.try}.Run()
	if failure == nil {
		return err
	}
	s.failed.keepOrRemove(t, true)
	options.Faults = fault.Specs(failure.Faults)
	text := fmt.Sprintf("%v\n%s\n%s To run it:\n\n\t%s\n", s.failed.failure, s.failed.whereKept(), failure, options.source())
	return errors.Join(found{failure, text}, err)
}

func (s *searcher) try(faults []fault.Fault) (search.Outcome, error) {
	options := s.Options
	options.Faults = fault.Specs(faults)
	r, err := newRun(s.t, options)
	if err != nil {
		return search.Outcome{}, err
	}
	r.parts = s.parts
	if err := inTime(s.t, s.Virtual, func() error { return s.play(r) }); err != nil {
		return search.Outcome{}, errors.Join(err, os.RemoveAll(string(r.dir)))
	}
	if s.shape.Workers == 0 {
		s.shape, s.healthy = search.Shape{Workers: r.Workers, Quorum: r.layout.Quorum, Components: r.layout.ComponentNames()}, r.ended.Lasted
	}
	outcome := search.Outcome{Failed: r.failure != nil, Lasted: r.ended.Lasted, Acked: r.ended.Acked}
	if outcome.Failed {
		r, s.failed = s.failed, r
	}
	if r != nil {
		r.keepOrRemove(s.t, false)
	}
	return outcome, nil
}

func (s *searcher) play(r *run) error {
	var trial Trial
	defer func() {
		for _, cleanup := range slices.Backward(trial.cleanups) {
			cleanup()
		}
	}()
	if err := r.play(s.build(&trial), enoughForEveryReplay(s.healthy)); err != nil {
		return err
	}
	for i := 0; i < len(trial.checks) && r.failure == nil; i++ {
		if err := trial.checks[i](r.result); err != nil {
			r.failure = fmt.Errorf("the run is proved, but the test's own check fails: %w\n\n%s\n", err, r.result.Account.Text)
		}
	}
	return nil
}

// source spells the options in Go.
func (o Options) source() string {
	fields := []string{fmt.Sprint("Workers: ", o.Workers)}
	for _, field := range []struct {
		given bool
		text  string
	}{
		{len(o.Faults) > 0, fmt.Sprintf("Faults: %#v", o.Faults)},
		{o.Virtual, "Virtual: true"},
		{o.Duration > 0, fmt.Sprintf("Duration: %d * time.Millisecond", o.Duration.Milliseconds())},
		{o.Expect != "", fmt.Sprintf("Expect: %q", o.Expect)},
		{len(o.Allow) > 0, fmt.Sprintf("Allow: %#v", o.Allow)},
		{len(o.Deny) > 0, fmt.Sprintf("Deny: %#v", o.Deny)},
	} {
		if field.given {
			fields = append(fields, field.text)
		}
	}
	return "runtimetest.Options{" + strings.Join(fields, ", ") + "}"
}
