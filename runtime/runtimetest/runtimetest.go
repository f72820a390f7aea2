// Package runtimetest runs a topology on several workers inside `go test`, and
// fails the test unless the spans prove the run. [Search] looks for faults under
// which they do not.
//
// The workers share the test's process, so spouts and bolts can share its
// variables, under a lock.
package runtimetest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/bubble"
)

// Options change a [Run]. The zero Options are two healthy workers on real sockets.
type Options struct {
	Workers int
	// Faults are like the --fault flags of `worker up`, such as "kill:w2@100ms" or
	// "pause:store@50acks+2s". A killed worker's components get no Close and no
	// further call, and their [runtime.Task.Context] ends. A paused one's get no call, and
	// their emits and answers wait.
	Faults []string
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
	// Compress and RotateBytes are as in [runtime.Config].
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
	r, err := newRun(t, options)
	if err == nil {
		t.Cleanup(func() { r.keepOrRemove(t, t.Failed()) })
		err = inTime(t, options.Virtual, func() error { return r.play(topology, untilHalfOfTheTestsTime(t, options.Virtual)) })
	}
	switch {
	case err != nil:
		t.Fatal(err)
	case r.failure != nil:
		r.keepOrRemove(t, true)
		t.Fatal(r.failure, "\n", r.whereKept())
	case len(r.ended.Missed) > 0:
		t.Fatal(fmt.Errorf("the run ended before the faults %v; make it last longer", r.ended.Missed))
	}
	return r.result
}

// inTime calls play in virtual or in real time.
func inTime(t testing.TB, virtual bool, play func() error) error {
	if !virtual {
		return play()
	}
	test, ok := t.(*testing.T)
	if !ok {
		return errors.New("virtual time needs a *testing.T")
	}
	played := make(chan error, 1)
	if err := bubble.Run(test, func(*testing.T) { played <- play() }); err != nil {
		return fmt.Errorf("%w\nVirtual time passes only while all of a run waits on its own channels and timers. "+
			"Give the component a stand-in, or use real time: set RealTime for a search, or leave Virtual out", err)
	}
	select {
	case err := <-played:
		return err
	default:
		return errors.New("the run was left unfinished")
	}
}
