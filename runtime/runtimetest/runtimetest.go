// Package runtimetest runs a topology on several workers inside `go test`, and
// fails the test unless the spans prove the run.
//
// The workers share the test's process, so spouts and bolts can share its
// variables, under a lock. They still gossip and send tuples over real sockets.
package runtimetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

// A forgotten ack would take five minutes to show under a topology's defaults.
const (
	testTimeout  = 3 * time.Second
	testAttempts = 2
)

// ofFaults are the warnings that injected faults bring about.
var ofFaults = []string{"dropped", "crashed", "moved-state", "late-acks", "overdue"}

// Options change a [Run]. The zero Options are two healthy workers.
type Options struct {
	Workers int
	// Faults are like the --fault flags of `worker up`, such as "kill:w2@100ms".
	// Here a kill or a pause stops a worker's tasks at their next emit or answer.
	Faults []string
	// Duration, if set, drains the run after so long. It is for endless spouts.
	Duration time.Duration
	// Expect is expectations in YAML, such as "[{count: replays}]".
	// A relative found_in starts at the test's working folder.
	Expect string
	// Allow lists the warnings, and the rules, that do not fail the test.
	Allow []string
	// Out, if set, is a new folder that keeps the run and its report.html.
	Out string
	// Compress and RotateBytes are as in [runtime.Config].
	Compress    string
	RotateBytes int64

	_ struct{}
}

// Run runs a topology to its end and verifies it. It stops the test, with the
// verifier's account, if a rule or an expectation is not proved, if there is a
// warning that neither Allow nor a fault accounts for, if the run is aborted, or
// if it ends before a fault is due.
//
// Values are recorded. If the topology has both the default Timeout and the default
// MaxAttempts, they become 3 seconds and 2, so that a forgotten ack shows soon.
func Run(t testing.TB, topology *runtime.Topology, options Options) *Result {
	t.Helper()
	result, err := run(t, *topology, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func run(t testing.TB, topology runtime.Topology, options Options) (*Result, error) {
	if defaults := runtime.NewTopology(""); topology.Timeout == defaults.Timeout && topology.MaxAttempts == defaults.MaxAttempts {
		topology.Timeout, topology.MaxAttempts = testTimeout, testAttempts
	}
	topology.RecordValues = true
	plan, err := topology.Compile()
	if err != nil {
		return nil, err
	}
	c := &cluster{plan: (*engine.Plan)(plan), size: cmp.Or(options.Workers, 2), dir: rundir.Dir(options.Out)}
	c.storage = tracing.Storage{Compress: options.Compress, RotateBytes: options.RotateBytes}
	if c.dir == "" {
		c.dir = rundir.Dir(t.TempDir())
	}
	faults, judging, err := options.read(c.size, topology.Quorum)
	if err != nil {
		return nil, err
	}
	end, missed, err := c.run(faults, options.Duration, deadline(t))
	if err != nil {
		return nil, err
	}
	verified, err := assertions.Verify([]string{c.dir.Traces()}, judging)
	if err == nil && options.Out != "" {
		err = c.dir.SaveReport(verified.WriteHTML)
	}
	var account strings.Builder
	if err == nil {
		err = verified.WriteText(&account)
	}
	switch {
	case err != nil:
		return nil, err
	case end.Reason == tracing.Aborted:
		return nil, fmt.Errorf("the run was aborted: %s\n\n%s", end.Cause, &account)
	case verified.Verdict != assertions.Pass:
		return nil, fmt.Errorf("the run is not proved:\n\n%s", &account)
	case len(missed) > 0:
		return nil, fmt.Errorf("the run ended before the faults %v; make it last longer", missed)
	}
	return readResult(t, c, verified.Runs[0])
}

func (o Options) read(workers, quorum int) (faults []fault.Fault, judging assertions.Options, err error) {
	if workers < max(quorum, 1) {
		return nil, judging, fmt.Errorf("the topology cannot run on %d workers", workers)
	}
	if faults, err = fault.ParseAll(o.Faults); err == nil {
		faults, err = fault.Schedule(faults, workers)
	}
	judging = assertions.Options{Strict: true, Allow: o.Allow}
	if len(faults) > 0 {
		judging.Allow = slices.Concat(o.Allow, ofFaults)
	}
	if o.Expect != "" && err == nil {
		judging.Expect, err = assertions.ParseExpectations("Options.Expect", []byte(o.Expect))
	}
	return faults, judging, err
}

// deadline fires early enough for a run that never ends to be aborted and explained.
func deadline(t testing.TB) <-chan time.Time {
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if end, set := timed.Deadline(); set {
			return time.After(time.Until(end) / 2)
		}
	}
	return nil
}
