package window_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/runtimetest"
	"github.com/stormproof/stormproof/runtime/window"
)

type listed struct {
	numbers []int
	sent    int
}

func (s *listed) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if s.sent == len(s.numbers) {
		return runtime.ErrExhausted
	}
	s.sent++
	return out.Emit(strconv.Itoa(s.sent), s.numbers[s.sent-1])
}

func list(w window.Window) error {
	var numbers []any
	for _, in := range w.Tuples {
		numbers = append(numbers, in.Values()[0])
	}
	return w.Emit(numbers)
}

func windowing(spec window.Spec, process func(window.Window) error, numbers ...int) *runtime.Topology {
	topology := runtime.NewTopology("windows")
	topology.Timeout = time.Minute
	topology.AddSpout(runtime.SpoutSpec{Name: "numbers", Fields: []string{"n"}, New: func() runtime.Spout { return &listed{numbers: numbers} }})
	topology.AddBolt(window.Bolt(runtime.BoltSpec{Name: "windows", Fields: []string{"all"}, Inputs: []runtime.Input{{From: "numbers"}}}, spec, process))
	return topology
}

// idle is long enough for all of a test's few tuples to have come.
const idle = time.Second

func TestWindows(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		spec       window.Spec
		numbers    []int
		want, late string
	}{
		"tumbling count":       {window.Spec{Count: 2}, []int{1, 2, 3, 4, 5}, "[[[1 2]] [[3 4]] [[5]]]", "[]"},
		"sliding count":        {window.Spec{Count: 3, SlideCount: 1}, []int{1, 2, 3, 4}, "[[[1]] [[1 2]] [[1 2 3]] [[2 3 4]]]", "[]"},
		"sliding count by two": {window.Spec{Count: 3, SlideCount: 2}, []int{1, 2, 3, 4, 5}, "[[[1 2]] [[2 3 4]] [[4 5]]]", "[]"},
		"tumbling timestamps":  {window.Spec{Length: 10 * ms, Timestamp: "n", Lag: 5 * ms}, []int{-1, 1, 12, 9, 15, 900}, "[[[-1]] [[1 9]] [[12 15]] [[900]]]", "[]"},
		"sliding timestamps":   {window.Spec{Length: 20 * ms, Slide: 10 * ms, Timestamp: "n"}, []int{1, 11, 21}, "[[[1]] [[1 11]] [[11 21]] [[21]]]", "[]"},
		// Storm's testExecuteWithLateTupleStream.
		"late tuple": {window.Spec{Length: 10 * ms, Timestamp: "n", LateStream: "late"}, []int{1, 25, 3}, "[[[1]] [[25]]]", "[[[3]]]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.spec.Idle = idle
			// One worker, so that no link's start-up holds tuples apart.
			result := runtimetest.Run(t, windowing(c.spec, list, c.numbers...), runtimetest.Options{Workers: 1, Expect: "[{count: replays, equals: 0}]"})
			late := "[]"
			if c.spec.LateStream != "" {
				late = fmt.Sprint(result.Emitted("windows", "late"))
			}
			if got := fmt.Sprint(result.Emitted("windows", "")); got != c.want || late != c.late {
				t.Errorf("got %s and late %s; want %s and %s", got, late, c.want, c.late)
			}
		})
	}
}

func TestEachTupleIsInAsManyWindowsByArrivalAsOverlap(t *testing.T) {
	t.Parallel()
	spec := window.Spec{Length: 60 * time.Millisecond, Slide: 20 * time.Millisecond}
	result := runtimetest.Run(t, windowing(spec, func(w window.Window) error {
		if w.End.Sub(w.Start) != spec.Length || w.End.UnixNano()%int64(spec.Slide) != 0 {
			t.Errorf("a window covers %v to %v", w.Start, w.End)
		}
		return list(w)
	}, 7, 8, 9), runtimetest.Options{})
	for _, number := range []string{"7", "8", "9"} {
		if windows := fmt.Sprint(result.Emitted("windows", "")); strings.Count(windows, number) != 3 {
			t.Errorf("%s is not in three of %s", number, windows)
		}
	}
}

func TestErrorOrPanicFailsTheWholeWindow(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	topology := windowing(window.Spec{Count: 3}, func(w window.Window) error {
		switch calls.Add(1) {
		case 1:
			return errors.New("not yet")
		case 2:
			panic("not yet")
		}
		return list(w)
	}, 1, 2, 3)
	runtimetest.Run(t, topology, runtimetest.Options{
		Allow: []string{"task-errors"}, Expect: "[{count: fails, equals: 6}, {count: acks, equals: 3}, {count: errors, equals: 1}]",
	})
}

func TestReplaysOfAFailedWindowAreProcessedThoughLate(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	result := runtimetest.Run(t, windowing(window.Spec{Length: time.Hour, Timestamp: "n", Idle: idle}, func(w window.Window) error {
		if first := calls.Add(1) == 1; first == w.Partial {
			t.Errorf("Partial is %v in call %d", w.Partial, calls.Load())
		} else if first {
			return errors.New("not yet")
		}
		return list(w)
	}, 1, 2, 3_600_000), runtimetest.Options{Workers: 1})
	if got := fmt.Sprint(result.Emitted("windows", "")); got != "[[[1]] [[2]] [[3600000]]]" {
		t.Errorf("got %s", got)
	}
}

func TestImpossibleWindowsAbortTheRun(t *testing.T) {
	t.Parallel()
	for want, spec := range map[string]window.Spec{
		"either Count or Length":   {},
		"more than its size":       {Count: 2, SlideCount: 3},
		"Timestamp needs a Length": {Count: 2, Timestamp: "n"},
		"max_pending is 1000":      {Count: 1001},
		"time out after 1m0s":      {Length: 31 * time.Second},
	} {
		if cause := clustertest.Run(t, windowing(spec, list, 1), 1).Outcomes[0].Cause; !strings.Contains(cause, want) {
			t.Errorf("got %q, want %s", cause, want)
		}
	}
}
