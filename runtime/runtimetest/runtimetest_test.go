package runtimetest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	goruntime "runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

// numbers is durable, and takes a millisecond for each number up to its limit.
type numbers struct{ last, limit int }

func (s *numbers) Open(task *runtime.Task) error {
	s.last, _ = strconv.Atoi(task.Checkpoint())
	return nil
}

func (s *numbers) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if s.last == s.limit {
		return runtime.ErrExhausted
	}
	time.Sleep(time.Millisecond)
	s.last++
	return out.Emit(strconv.Itoa(s.last), s.last)
}

func double(in *runtime.Tuple, out runtime.BasicCollector) error {
	n, err := runtime.Field[int](in, "n")
	if err != nil {
		return err
	}
	return out.Emit(2 * n)
}

func doubling(limit int, bolt runtime.Bolt) *runtime.Topology {
	topology := runtime.NewTopology("doubling")
	topology.AddSpout(runtime.SpoutSpec{
		Name: "numbers", Fields: []string{"n"}, Durable: true, New: func() runtime.Spout { return &numbers{limit: limit} },
	})
	topology.AddBolt(runtime.BoltSpec{
		Name: "double", Fields: []string{"twice"}, Parallelism: 2, New: func() runtime.Bolt { return bolt },
		Inputs: []runtime.Input{{From: "numbers"}},
	})
	return topology
}

func TestResultHoldsWhatWasEmittedAndAcked(t *testing.T) {
	t.Parallel()
	topology := doubling(3, runtime.BasicFunc(double))
	topology.MaxPending = 1
	out := filepath.Join(t.TempDir(), "kept")
	result := runtimetest.Run(t, topology, runtimetest.Options{Expect: "[{count: transfers, transport: tcp}]", Out: out})
	if got, want := result.Emitted("double", ""), [][]any{{int64(2)}, {int64(4)}, {int64(6)}}; !reflect.DeepEqual(got, want) {
		t.Errorf("emitted %v, want %v", got, want)
	}
	if got := fmt.Sprint(result.Acked("numbers")); got != "[1 2 3]" {
		t.Errorf("acked %s", got)
	}
	if _, err := os.Stat(filepath.Join(out, "report.html")); err != nil {
		t.Error(err)
	}
}

func TestEveryFaultIsSurvived(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		faults  string
		crashes int
	}{
		"crashes":  {"kill:w3@100ms restart:w1@200ms", 2},
		"comings":  {"leave:w1@100ms join@150ms break:w2@200ms slow:w3@200ms+200ms", 0},
		"silences": {"pause:w1@100ms+1h partition:w2@100ms+300ms", 0},
		"all die":  {"pause:w1@50ms+1h kill:w1@100ms kill:w2@100ms kill:w3@100ms join@150ms", 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runtimetest.Run(t, doubling(600, runtime.BasicFunc(double)), runtimetest.Options{
				Workers: 3, Faults: strings.Fields(c.faults), Expect: fmt.Sprintf(`
- {values: acked, field: n, include: {from: 1, to: 600}}
- {count: crashes, equals: %d}
- {count: faults, equals: %d}`, c.crashes, len(strings.Fields(c.faults))),
			})
		})
	}
}

func TestDurationDrainsAnEndlessSpout(t *testing.T) {
	t.Parallel()
	result := runtimetest.Run(t, doubling(-1, runtime.BasicFunc(double)), runtimetest.Options{Duration: time.Second})
	if acked := len(result.Acked("numbers")); acked != result.Totals.Messages {
		t.Errorf("%d of %d messages were acked", acked, result.Totals.Messages)
	}
}

// victim is a test that is expected to be stopped.
type victim struct {
	testing.TB
	said string
}

func (v *victim) Fatal(args ...any) {
	v.said = fmt.Sprint(args...)
	goruntime.Goexit()
}

func TestWhatFailsATest(t *testing.T) {
	t.Parallel()
	good := runtime.BasicFunc(double)
	forgetful := runtime.BoltFunc(func(*runtime.Tuple, *runtime.Collector) error { return nil })
	hasty := runtime.BoltFunc(func(in *runtime.Tuple, out *runtime.Collector) error {
		out.Ack(in)
		return out.Emit(in, 0)
	})
	stopping := doubling(1, runtime.BoltFunc(func(*runtime.Tuple, *runtime.Collector) error { return errors.New("boom") }))
	stopping.OnError = runtime.StopRun
	impatient := doubling(1, forgetful)
	impatient.Timeout, impatient.MaxAttempts = time.Second, 1
	for want, c := range map[string]struct {
		topology *runtime.Topology
		options  runtimetest.Options
	}{
		"unanswered":                     {topology: impatient},
		"denied warning crashed":         {doubling(50, good), runtimetest.Options{Faults: []string{"restart:w2@10acks"}, Deny: []string{"crashed"}}},
		"anchor-order":                   {topology: doubling(1, hasty)},
		"the run was aborted":            {topology: stopping},
		"replays":                        {doubling(1, good), runtimetest.Options{Expect: "[{count: replays}]"}},
		"before the faults [join@1h0m0s": {doubling(1, good), runtimetest.Options{Faults: []string{"join@1h"}}},
		`no worker "w9"`:                 {doubling(1, good), runtimetest.Options{Faults: []string{"kill:w9@1s"}}},
		"Options.Expect:1:":              {doubling(1, good), runtimetest.Options{Expect: "[{count: x}]"}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			v, done := &victim{TB: t}, make(chan struct{})
			go func() {
				defer close(done)
				runtimetest.Run(v, c.topology, c.options)
			}()
			if <-done; !strings.Contains(v.said, want) {
				t.Errorf("the test was told %q", v.said)
			}
			if _, report, kept := strings.Cut(v.said, "its report is "); !kept && strings.Contains(v.said, " done, ") {
				t.Errorf("a run that was judged is not kept: %s", v.said)
			} else if kept {
				if err := errors.Join(os.Remove(report), os.RemoveAll(filepath.Dir(report))); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestMisspeltNameStopsTheTest(t *testing.T) {
	t.Parallel()
	v, done := &victim{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		runtimetest.Run(v, doubling(1, runtime.BasicFunc(double)), runtimetest.Options{}).Emitted("duoble", "")
	}()
	if <-done; v.said != `unknown component "duoble"; did you mean "double"?` {
		t.Errorf("the test was told %q", v.said)
	}
}
