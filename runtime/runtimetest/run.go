package runtimetest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/search"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
	"github.com/stormproof/stormproof/tracing"
)

// ofFaults are the warnings that injected faults bring about.
var ofFaults = []string{"dropped", "crashed", "late-acks", "overdue"}

// run is one run of a test, from its folder to its verdict.
type run struct {
	Options
	t     testing.TB
	dir   rundir.Dir
	parts func(*layout.Layout) engine.Parts // or nil

	layout   *layout.Layout
	ended    supervisor.Result
	verified *assertions.Result
	result   *Result
	// failure says why the run is not proved.
	failure error
	kept    bool
}

func newRun(t testing.TB, options Options) (_ *run, err error) {
	if options.Workers = cmp.Or(options.Workers, 2); options.Out != "" {
		return &run{Options: options, t: t, dir: rundir.Dir(options.Out)}, nil
	}
	dir, err := os.MkdirTemp("", "stormproof-run-") // not the test's own, which is always removed
	return &run{Options: options, t: t, dir: rundir.Dir(dir)}, err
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
	if r.verified, err = assertions.Verify([]string{r.dir.Traces()}, judging); err != nil {
		return err
	}
	r.result = &Result{Run: r.verified.Runs[0], t: r.t, layout: r.layout, dir: r.dir}
	if r.ended.Reason == tracing.Aborted {
		r.fail("the run was aborted: " + r.ended.Cause)
	} else if r.verified.Verdict != assertions.Pass {
		r.fail("the run is not proved:")
	}
	if r.Out != "" {
		return r.dir.SaveReport(r.verified.WriteHTML)
	}
	return nil
}

func (r *run) fail(why string) {
	var account strings.Builder
	_ = r.verified.WriteText(&account) // a Builder takes everything
	r.failure = errors.New(why + "\n\n" + account.String())
}

func (r *run) configure(topology *runtime.Topology) (config supervisor.Config, err error) {
	plan, err := topology.Compile()
	if err != nil {
		return config, err
	}
	host := supervisor.Goroutines{Plan: (*engine.Plan)(plan)}
	r.layout = host.Plan.Layout()
	if r.Workers < max(r.layout.Quorum, 1) {
		return config, fmt.Errorf("the topology cannot run on %d workers", r.Workers)
	}
	config = supervisor.Config{Layout: r.layout, Workers: r.Workers, Duration: r.Duration, Quiet: true}
	config.Out, config.RecordValues, config.Storage = r.dir, true, tracing.Storage{Compress: r.Compress, RotateBytes: r.RotateBytes}
	if r.Virtual {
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
	judging = assertions.Options{Strict: true, Allow: slices.Clone(o.Allow), Deny: o.Deny}
	for _, id := range ofFaults {
		if len(o.Faults) > 0 && !slices.Contains(o.Deny, id) {
			judging.Allow = append(judging.Allow, id)
		}
	}
	if o.Expect != "" {
		judging.Expect, err = assertions.ParseExpectations("Options.Expect", []byte(o.Expect))
	}
	return judging, cmp.Or(err, judging.Check())
}

// keepOrRemove leaves a folder that the test named as it is.
func (r *run) keepOrRemove(t testing.TB, keep bool) {
	var err error
	switch {
	case r.kept || r.Out != "":
	case keep && r.verified != nil:
		if err, r.kept = r.dir.SaveReport(r.verified.WriteHTML), true; r.failure == nil {
			t.Log(r.whereKept())
		}
	default:
		err = os.RemoveAll(string(r.dir))
	}
	if err != nil {
		t.Log(err)
	}
}

func (r *run) whereKept() string {
	return fmt.Sprintf("The run is kept in %s, and its report is %s", r.dir, r.dir.Report())
}
