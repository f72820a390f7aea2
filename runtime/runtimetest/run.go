package runtimetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/search"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
	"github.com/stormproof/stormproof/tracing"
)

// ofFaults are the warnings that injected faults bring about.
var ofFaults = []string{"dropped", "crashed", "late-acks", "overdue"}

// run is one run of a topology.
type run struct {
	Options
	*testrun.Run
	t     testing.TB
	parts func(*layout.Layout) core.Parts // or nil

	layout *layout.Layout
	ended  supervisor.Result
	result *Result
}

// limit is how long a run may take, and what is said of one that takes longer.
type limit func(*layout.Layout) (time.Duration, string)

func untilHalfOfTheTestsTime(t testing.TB, virtual bool) limit {
	if virtual {
		return enoughForEveryReplay(0)
	}
	var left time.Duration
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if end, set := timed.Deadline(); set {
			left = time.Until(end)
		}
	}
	return func(*layout.Layout) (time.Duration, string) {
		return left / 2, "it did not end in half of the time that the test had left"
	}
}

func enoughForEveryReplay(usual time.Duration) limit {
	return func(l *layout.Layout) (time.Duration, string) {
		enough := search.Patience(l, usual)
		return enough, fmt.Sprintf("it did not end in %s (an endless spout needs a Duration)", enough)
	}
}

// play returns an error only if there was no run to judge.
func (r *run) play(topology *runtime.Topology, limit limit) error {
	config, err := r.configure(topology)
	if err != nil {
		return err
	}
	judging, err := r.judging()
	if err != nil {
		return err
	}
	if config.Limit, config.Overdue = limit(config.Layout); config.Limit > 0 {
		config.Limit += r.Duration
	}
	if r.ended, err = supervisor.Run(config); err != nil {
		return err
	}
	if err := r.Judge(judging); err != nil {
		return err
	}
	r.result = &Result{Run: r.Verified.Runs[0], t: r.t, layout: r.layout, dir: r.Dir}
	if r.ended.Reason == tracing.Aborted {
		r.Fail("the run was aborted: " + r.ended.Cause)
	}
	if r.Out != "" {
		return r.Dir.SaveReport(r.Verified.WriteHTML)
	}
	return nil
}

func (r *run) configure(topology *runtime.Topology) (config supervisor.Config, err error) {
	plan, err := topology.Compile()
	if err != nil {
		return config, err
	}
	host := supervisor.Goroutines{Plan: (*core.Plan)(plan)}
	r.layout = host.Plan.Layout()
	if r.Workers < max(r.layout.Quorum, 1) {
		return config, fmt.Errorf("the topology cannot run on %d workers", r.Workers)
	}
	config = supervisor.Config{Layout: r.layout, Workers: r.Workers, Duration: r.Duration, Rebalance: r.Rebalance, Quiet: true}
	config.Out, config.RecordValues, config.Storage = r.Dir, true, tracing.Storage{Compress: r.Compress, RotateBytes: r.RotateBytes}
	if config.StateFrom, config.StateAsIs = rundir.Dir(r.StateFrom), r.StateAsIs; r.Virtual {
		host.Config.Network, host.Config.Pace = &sockets.Memory{}, inBursts
	} else {
		host.Config.Network, config.Key = sockets.System{}, secret.Random()
	}
	if r.parts != nil {
		host.Config.Parts = r.parts(r.layout)
	}
	config.Host = host
	if config.Faults, err = fault.ParseAll(r.Faults); err == nil {
		config.Faults, err = fault.Schedule(config.Faults, r.Workers, r.layout.ComponentNames())
	}
	return config, err
}

// inBursts has a spout emit in bursts, about 400 times a second. Work takes no virtual
// time, so a run would otherwise be over before its first commit.
func inBursts() {
	const burst, longestGap = 8, 40 * time.Millisecond
	if rand.N(burst) == 0 {
		time.Sleep(rand.N(longestGap))
	}
}

func (o Options) judging() (judging assertions.Options, err error) {
	judging = testrun.Strictly(o.Allow, o.Deny, len(o.Faults) > 0, ofFaults)
	if o.Expect != "" {
		judging.Expect, err = assertions.ParseExpectations("Options.Expect", []byte(o.Expect))
	}
	return judging, cmp.Or(err, judging.Check())
}
