package runtime_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/tracing"
)

func mustAbort(t *testing.T, result clustertest.Result, cause string) {
	t.Helper()
	for _, outcome := range result.Outcomes {
		if outcome.Reason != tracing.Aborted || !strings.Contains(outcome.Cause, cause) {
			t.Errorf("a worker ended %+v; want aborted for %q", outcome.End, cause)
		}
	}
	for _, stop := range result.Recorded(contract.OpStop, contract.AttrCause) {
		if !strings.Contains(stop, cause) {
			t.Errorf("a stop has the cause %q, want %q", stop, cause)
		}
	}
	same(t, "violated rules", result.Violated())
}

func TestPanicFailsTheTupleUnlessItWasAnswered(t *testing.T) {
	t.Parallel()
	var opened atomic.Int64
	result := clustertest.Run(t, topologyOf(countTo(1), boltOf("shaky", 1, from("source"), func(*runtime.Task) runtime.BoltFunc {
		opened.Add(1)
		inputs := 0
		return func(in *runtime.Tuple, out *runtime.Collector) error {
			switch inputs++; inputs {
			case 1:
				return errors.New("an error is like a panic")
			case 3:
				out.Ack(in)
			}
			panic("boom")
		}
	})), 2).MustPass("task-errors")
	equal(t, "errors", result.Warned("task-errors"), 3)
	equal(t, "failed roots", result.Totals.Failed, 2)
	equal(t, "acked roots", result.Totals.Acked, 1)
	equal(t, "bolts opened", opened.Load(), 1)
	same(t, "errors", result.Recorded(contract.OpError, contract.AttrOutcome), "continued", "continued", "continued")
}

func TestBoltIsNotBlamedForATupleThatTheRuntimeFailed(t *testing.T) {
	t.Parallel()
	var kept *runtime.Tuple
	clustertest.Run(t, topologyOf(countTo(1), bolt("keeper", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		if kept == nil {
			kept = in
			panic("after keeping the tuple")
		}
		if err := out.Emit(kept, 0); !errors.Is(err, runtime.ErrStopped) {
			t.Errorf("an emit anchored only to the failed tuple gave %v", err)
		}
		_, err := out.Send(runtime.Output{Anchors: []*runtime.Tuple{kept, in}, Values: in.Values()})
		out.Ack(kept)
		out.Ack(in)
		return err
	}), bolt("sink", from("keeper"), ack)), 1).MustPass("task-errors")
}

func TestRestartReplacesTheBoltAndFailsWhatItHeld(t *testing.T) {
	t.Parallel()
	var opened atomic.Int64
	topology := topologyOf(countTo(3), boltOf("hoarder", 1, from("source"), func(*runtime.Task) runtime.BoltFunc {
		if opened.Add(1) > 1 {
			return ack
		}
		return func(in *runtime.Tuple, _ *runtime.Collector) error {
			if in.Values()[0] == int64(3) {
				panic("with three tuples in hand")
			}
			return nil
		}
	}))
	topology.OnError, topology.Timeout = runtime.RestartTask, 0
	result := clustertest.Run(t, topology, 2).MustPass("task-errors")
	equal(t, "failed roots", result.Totals.Failed, 3)
	equal(t, "acked roots", result.Totals.Acked, 3)
	equal(t, "bolts opened", opened.Load(), 2)
	const cause = "panic: with three tuples in hand"
	same(t, "errors", result.Recorded(contract.OpError, contract.AttrOutcome, contract.AttrReason), "restarted|"+cause)
	same(t, "fails", result.Recorded(contract.OpFail, contract.AttrOutcome, contract.AttrReason),
		"|"+cause, "restarted|the task was restarted after "+cause, "restarted|the task was restarted after "+cause)
}

func TestStopAbortsTheRunOnEveryWorker(t *testing.T) {
	t.Parallel()
	topology := topologyOf(countTo(0), bolt("steady", from("source"), ack),
		bolt("shaky", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
			if in.Values()[0] == int64(500) {
				panic("boom")
			}
			return ack(in, out)
		}))
	topology.OnError = runtime.StopRun
	result := clustertest.Run(t, topology, 3)
	mustAbort(t, result, "shaky task 1 on w1: panic: boom")
	result.MustPass("aborted", "task-errors", "dropped", "open-messages", "nothing-open")
}

// shakySpout panics once in the run, on reaching 50.
type shakySpout struct {
	counting
	panicked *atomic.Bool
}

func (s *shakySpout) Next(ctx context.Context, out *runtime.SpoutCollector) error {
	if s.last == 50 && !s.panicked.Swap(true) {
		panic("boom")
	}
	return s.counting.Next(ctx, out)
}

func TestSpoutPanicFollowsOnError(t *testing.T) {
	t.Parallel()
	for mode, wantOpened := range map[runtime.OnError]int64{runtime.FailTuple: 1, runtime.RestartTask: 2} {
		var opened atomic.Int64
		var panicked atomic.Bool
		source := countTo(100)
		source.New = func() runtime.Spout {
			opened.Add(1)
			return &shakySpout{counting{limit: 100}, &panicked}
		}
		topology := topologyOf(source, bolt("sink", from("source"), ack))
		topology.OnError = mode
		result := clustertest.Run(t, topology, 2).MustPass("task-errors")
		equal(t, "spouts opened", opened.Load(), wantOpened)
		equal(t, "messages", result.Totals.Messages, 100)
		same(t, "errors", result.Recorded(contract.OpError, contract.AttrOutcome), map[int64]string{1: "continued", 2: "restarted"}[wantOpened])
	}
}

func TestBrokenSourceAbortsTheRun(t *testing.T) {
	t.Parallel()
	source := spout("source", oneField, func(context.Context, *runtime.SpoutCollector) error { return os.ErrPermission })
	mustAbort(t, clustertest.Run(t, topologyOf(source, bolt("sink", from("source"), ack)), 2), "permission denied")
}

func TestFailedOpenAbortsTheRun(t *testing.T) {
	t.Parallel()
	unopenable := boltOf("sink", 1, from("source"), func(*runtime.Task) runtime.BoltFunc { panic("no database") })
	mustAbort(t, clustertest.Run(t, topologyOf(countTo(0), unopenable), 2), "cannot open: panic: no database")
}

func TestReturningErrStoppedFailsTheTupleInHand(t *testing.T) {
	t.Parallel()
	var tries atomic.Int64
	topology := topologyOf(countTo(1), bolt("quitter", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		if tries.Add(1) == 1 {
			return runtime.ErrStopped
		}
		return ack(in, out)
	}))
	topology.Timeout = 0
	equal(t, "failed roots", clustertest.Run(t, topology, 1).MustPass().Totals.Failed, 1)
}

func TestOwnReplayNeedsAListener(t *testing.T) {
	t.Parallel()
	source := countTo(1)
	source.OwnReplay = true
	mustAbort(t, clustertest.Run(t, topologyOf(source), 1), "needs both Ack and Fail")
}
