package runtimetest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/search"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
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

	parts func(*layout.Layout) core.Parts
}

// Trial is one run of a search.
type Trial struct {
	checks    []func(*Result) error
	cleanups  []func()
	rebalance func(time.Duration)
}

// Check adds a check of the test's own, as of what its sink holds. It is called
// after a run that is proved, and an error fails that run. It must not call t.Fatal
// or t.Error, since the search cannot shrink what they report.
func (t *Trial) Check(check func(*Result) error) { t.checks = append(t.checks, check) }

// Cleanup adds a function to call after the run and its checks. The last added is called first.
func (t *Trial) Cleanup(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

// OnRebalance sets the run's [Options.Rebalance], and so puts rebalances among the faults.
func (t *Trial) OnRebalance(begin func(lasts time.Duration)) { t.rebalance = begin }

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
}

func find(t *testing.T, build func(*Trial) *runtime.Topology, options SearchOptions) error {
	if options.Out != "" {
		return errors.New("a search takes no Out: it keeps the run that failed, and says where")
	}
	options.Workers, options.Virtual = cmp.Or(options.Workers, 3), !options.RealTime
	s := &searcher{SearchOptions: options, t: t, build: build}
	return testrun.Search{
		Shape: &s.shape, Runs: options.Runs, Seed: options.Seed, Only: options.Faults, RealTime: options.RealTime, Play: s.play, Source: s.source,
	}.Find(t)
}

// under returns the options of one schedule. One that the test gave keeps its Duration.
func (s *searcher) under(faults []fault.Fault) Options {
	options := s.Options
	if options.Faults = fault.Specs(faults); len(s.Faults) == 0 {
		options.Duration = search.Lengthened(s.Duration, faults)
	}
	return options
}

func (s *searcher) play(folder *testrun.Run, faults []fault.Fault) (search.Outcome, error) {
	var trial Trial
	defer func() {
		for _, cleanup := range slices.Backward(trial.cleanups) {
			cleanup()
		}
	}()
	r, topology := &run{Options: s.under(faults), Run: folder, t: s.t, parts: s.parts}, s.build(&trial)
	if trial.rebalance != nil {
		r.Rebalance = trial.rebalance
	}
	if err := r.refuseOldRows(); err != nil {
		return search.Outcome{}, err
	}
	if err := r.play(topology, enoughForEveryReplay(s.healthy)); err != nil {
		return search.Outcome{}, err
	}
	if s.shape.Workers == 0 {
		s.shape = search.Shape{Workers: r.Workers, Quorum: r.layout.Quorum, Components: r.layout.ComponentNames(), Rebalances: r.Rebalance != nil}
		s.healthy = r.ended.Lasted
	}
	for _, check := range trial.checks {
		r.Check(func() error { return check(r.result) })
	}
	return search.Outcome{Lasted: r.ended.Lasted, Acked: r.ended.Acked, Overdue: r.ended.Overdue, Missed: r.ended.Missed}, nil
}

// source spells options that run one schedule. Run cannot make a broker within its virtual time, so those are for Search.
func (s *searcher) source(specs []string) string {
	faults, _ := fault.ParseAll(specs) // the search spelled them
	options := s.under(faults)
	if !s.shape.Rebalances {
		return options.source()
	}
	options.Virtual = false
	if s.RealTime {
		return fmt.Sprintf("runtimetest.SearchOptions{RealTime: true, Options: %s}", options.source())
	}
	return fmt.Sprintf("runtimetest.SearchOptions{Options: %s}", options.source())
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
