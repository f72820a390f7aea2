package runtime_test

import (
	"context"
	goruntime "runtime"
	"sync/atomic"
	"testing"
	"weak"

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

func TestSlowBoltInsideACycleHoldsItsSenderBack(t *testing.T) {
	t.Parallel()
	released := make(chan struct{})
	topology := topologyOf(fed(make([]byte, 1<<20)).spec("source"), bolt("fan", from("source", "slow"), relay(300)),
		bolt("slow", from("fan"), func(in *runtime.Tuple, out *runtime.Collector) error {
			<-released
			return ack(in, out)
		}))
	cluster := start(t, topology, 1)
	clustertest.Await(t, "the slow bolt's first input", func() bool { return cluster.Progress().Transferred >= 2 })
	if emitted := cluster.Progress().Emitted; emitted > 3 {
		t.Errorf("%d tuples of a MiB were emitted", emitted)
	}
	close(released)
	cluster.Wait().MustPass()
}

func TestUntrackedTuplesThatABoltIgnoresAreNotKept(t *testing.T) {
	t.Parallel()
	var first weak.Pointer[runtime.Tuple]
	var seen notes[any]
	source := newFeeder()
	cluster := start(t, topologyOf(source.spec("source"),
		bolt("unanchoring", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
			defer out.Ack(in)
			return out.Emit(nil, in.Values()...)
		}),
		bolt("mute", from("unanchoring"), func(in *runtime.Tuple, _ *runtime.Collector) error {
			if in.Values()[0] == "first" {
				first = weak.Make(in)
			} else if goruntime.GC(); first.Value() != nil {
				t.Error("the first tuple is still in memory")
			}
			seen.add(nil)
			return nil
		})), 1)
	source.feed("first")
	source.feed("second")
	seen.await(t, 2)
	cluster.Workers[0].Abort("seen enough")
	cluster.Wait()
}
