// Package runtimetest runs a topology on several workers inside `go test`, and
// fails the test unless the spans prove the run. [Search] looks for faults under
// which they do not.
//
// The workers share the test's process, so spouts and bolts can share its
// variables, under a lock.
package runtimetest

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
)

// Options change a [Run]. The zero Options are two healthy workers on real sockets.
type Options struct {
	Workers int
	// Faults are like the --fault flags of `worker up`, such as "kill:w2@100ms" or
	// "pause:store@50acks+2s". A killed worker's components get no Close and no
	// further call, and their [runtime.Task.Context] ends. A paused one's get no call, and
	// their emits and answers wait.
	Faults []string
	// Rebalance begins a fault such as "rebalance@50acks+1s", and returns at once. A
	// kafkatest broker has such a method, and in a search sets it by itself.
	Rebalance func(lasts time.Duration)
	// Duration, if set, drains the run after so long. It is for endless spouts.
	Duration time.Duration
	// Virtual runs as [Search] does: in virtual time, on a network in memory.
	Virtual bool
	// Expect is expectations in YAML, such as "[{count: replays}]".
	// A relative found_in starts at the test's working folder.
	Expect string
	// Allow lists the warnings, and the rules, that do not fail the test. Under
	// faults, dropped, crashed, late-acks and overdue do not either, unless Deny lists them.
	Allow, Deny []string
	// Out, if set, is a new folder that keeps the run and its report.html. Without it
	// they are kept only if the test fails.
	Out string
	// StateFrom, StateAsIs, Compress and RotateBytes are as in [runtime.Config].
	StateFrom   string
	StateAsIs   bool
	Compress    string
	RotateBytes int64

	_ struct{}
}

// Run runs a topology to its end and verifies it. It stops the test, with the
// verifier's account, if a rule or an expectation is not proved, if there is a
// warning that neither Allow nor a fault accounts for, if the run is aborted, or
// if it ends before a fault is due. Values are recorded.
func Run(t testing.TB, topology *runtime.Topology, options Options) *Result {
	t.Helper()
	options.Workers = cmp.Or(options.Workers, 2)
	folder, err := testrun.New(options.Out)
	r := &run{Options: options, Run: folder, t: t}
	if err == nil {
		t.Cleanup(func() { r.KeepOrRemove(t, t.Failed()) })
		err = testrun.InTime(t, options.Virtual, func() error { return r.play(topology, untilHalfOfTheTestsTime(t, options.Virtual)) })
	}
	switch {
	case err != nil:
		t.Fatal(err)
	case r.Failure != nil:
		r.KeepOrRemove(t, true)
		t.Fatal(r.Failure, "\n", r.WhereKept())
	case len(r.ended.Missed) > 0:
		t.Fatal(fmt.Errorf("the run ended before the faults %v; make it last longer", r.ended.Missed))
	}
	return r.result
}
