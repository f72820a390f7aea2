package runtimetest

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/window"
)

// trickle emits a number each 100 ms, and promises nothing about its ids.
type trickle struct{ last int }

func (s *trickle) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if s.last == 60 {
		return runtime.ErrExhausted
	}
	time.Sleep(100 * time.Millisecond)
	s.last++
	return out.Emit(strconv.Itoa(s.last), s.last)
}

func TestWindowsOutputMayComeAgainAfterItsFirstMessageIsForgotten(t *testing.T) {
	t.Parallel()
	topology := runtime.NewTopology("windows")
	topology.Timeout = 3 * time.Second
	topology.AddSpout(runtime.SpoutSpec{Name: "source", Fields: []string{"n"}, New: func() runtime.Spout { return &trickle{} }})
	topology.AddBolt(window.Bolt(keyedBolt(basic("pairs", "source", 1, runtime.Shuffle, nil)), window.Spec{Count: 2}, func(w window.Window) error {
		return w.Emit(number(w.Tuples[0]) + number(w.Tuples[1]))
	}))
	topology.AddBolt(keyedBolt(basic("sum", "pairs", 1, runtime.Shuffle, sum)))
	var swallowed atomic.Bool
	other := basic("other", "source", 1, runtime.Shuffle, nil)
	other.New = func() runtime.Bolt {
		return runtime.BoltFunc(func(in *runtime.Tuple, out *runtime.Collector) error {
			if number(in) != 2 || swallowed.Swap(true) {
				out.Ack(in)
			}
			return nil
		})
	}
	topology.AddBolt(other)
	result := Run(t, topology, Options{Virtual: true, Workers: 1, Allow: []string{"unanswered", "applied-once", "nothing-open"}})
	if err := wantSum("sum", 60*61/2)(result); err != nil {
		t.Error(err)
	}
	judged, err := assertions.Verify([]string{result.Folder()}, assertions.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if judged.Verdict != assertions.Inconclusive || judged.Account.Open != 1 {
		t.Errorf("got %s: %s", judged.Verdict, judged.Account.Text)
	}
}
