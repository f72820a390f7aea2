package runtime_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/credit"
)

func TestSlowBoltHoldsItsSenderBack(t *testing.T) {
	t.Parallel()
	const total = 10 * credit.Size
	for workers := 1; workers <= 2; workers++ {
		var sent, taken, backlog atomic.Int64
		source := spout("source", oneField, func(_ context.Context, out *runtime.SpoutCollector) error {
			for range total {
				if err := out.Emit("", 0); err != nil {
					return err
				}
				backlog.Store(max(backlog.Load(), sent.Add(1)-taken.Load()))
			}
			return runtime.ErrExhausted
		})
		released := make(chan struct{})
		cluster := start(t, topologyOf(source, bolt("slow", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
			taken.Add(1)
			<-released
			return ack(in, out)
		})), workers)
		clustertest.Await(t, "a full window", func() bool { return sent.Load() >= credit.Size })
		close(released)
		cluster.Wait().MustPass("untracked")
		equal(t, "inputs", taken.Load(), total)
		if backlog.Load() > credit.Size+1 {
			t.Errorf("on %d workers the sender got %d tuples ahead", workers, backlog.Load())
		}
	}
}

// countdown sends each input back round so many times, with one less to live.
func countdown(copies int) runtime.BoltFunc {
	return func(in *runtime.Tuple, out *runtime.Collector) error {
		for i := 0; i < copies && in.Values()[0].(int64) > 0; i++ {
			if err := out.Emit(in, in.Values()[0].(int64)-1); err != nil {
				return err
			}
		}
		return ack(in, out)
	}
}

func TestCycleFarOverItsWindowDoesNotDeadlock(t *testing.T) {
	t.Parallel()
	result := clustertest.Run(t, topologyOf(fed(12, 12).spec("source"),
		bolt("ping", from("source", "pong"), countdown(2)), bolt("pong", from("ping"), countdown(2))), 2).MustPass()
	equal(t, "transfers", result.Totals.Transfers, 2*(1<<13-1))
}

func TestCycleThatOnlyGrowsAbortsTheRun(t *testing.T) {
	t.Parallel()
	topology := topologyOf(fed(make([]byte, 1<<20)).spec("source"), bolt("echo", from("source", "echo"), relay(300)))
	mustAbort(t, clustertest.Run(t, topology, 1), "a cycle grows without bound")
}
