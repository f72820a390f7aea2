package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/tracing"
)

// moved are the warnings that follow from tasks that move under load.
var moved = []string{"dropped", "moved-state"}

func reasons(result clustertest.Result) (all []tracing.StopReason) {
	for _, outcome := range result.Outcomes {
		all = append(all, outcome.Reason)
	}
	return all
}

func awaitMoreAcks(t *testing.T, cluster *clustertest.Cluster) {
	t.Helper()
	target := cluster.Progress().Acked + 100
	clustertest.Await(t, "more acks", func() bool { return cluster.Progress().Acked >= target })
}

func pipeline(source runtime.SpoutSpec, sink runtime.BoltFunc) *runtime.Topology {
	middle, last := bolt("middle", from("source"), relay(1)), bolt("sink", grouped("middle", runtime.Fields, "v"), sink)
	middle.Parallelism, last.Parallelism = 3, 3
	topology := topologyOf(source, middle, last)
	topology.MaxPending, topology.MaxAttempts, topology.Timeout = 20, 1, 0
	return topology
}

func TestDrainEndsASpoutThatNeverReturns(t *testing.T) {
	t.Parallel()
	var refusal atomic.Value
	cluster := start(t, pipeline(spout("source", oneField, func(_ context.Context, out *runtime.SpoutCollector) error {
		for n := 1; ; n++ {
			if err := out.Emit(strconv.Itoa(n), n); err != nil {
				refusal.Store(err)
				return runtime.ErrExhausted // which is not so
			}
		}
	}), ack), 3)
	awaitMoreAcks(t, cluster)
	cluster.Workers[2].Drain()
	result := cluster.Wait().MustPass()
	same(t, "stops", reasons(result), tracing.Drained, tracing.Drained, tracing.Drained)
	equal(t, "acked roots", result.Totals.Acked, result.Totals.Messages)
	equal(t, "the last emit's error", refusal.Load(), any(runtime.ErrStopped))
}

func TestDrainThatCannotEndAborts(t *testing.T) {
	t.Parallel()
	var seen notes[any]
	plan := clustertest.Compile(t, pipeline(countTo(0), func(*runtime.Tuple, *runtime.Collector) error {
		seen.add(nil)
		return nil
	}))
	cluster := clustertest.Start(t, plan, 2, func(c *engine.Config) { c.DrainTime = 50 * time.Millisecond })
	seen.await(t, 1)
	cluster.Workers[0].Drain()
	mustAbort(t, cluster.Wait(), "still in flight")
}

func TestHeldUntrackedTuplesKeepTheRunAliveUntilATickFlushesThem(t *testing.T) {
	t.Parallel()
	var seen notes[any]
	batch := boltOf("batch", 1, from("source"), func(*runtime.Task) runtime.BoltFunc {
		var held []*runtime.Tuple
		return func(in *runtime.Tuple, out *runtime.Collector) (err error) {
			if !in.IsTick() {
				held = append(held, in)
			} else if len(held) > 0 {
				_, err = out.Send(runtime.Output{Anchors: append(held, in), Values: []any{"flushed"}})
				out.Ack(held[0])
				held = nil
			}
			return err
		}
	})
	batch.Tick = 300 * time.Millisecond
	source := spout("source", oneField, func(_ context.Context, out *runtime.SpoutCollector) error {
		return errors.Join(out.Emit("", 1), runtime.ErrExhausted)
	})
	result := clustertest.Run(t, topologyOf(source, batch, bolt("sink", from("batch"), noting(&seen))), 3).MustPass("untracked")
	same(t, "the sink's inputs", seen.all(), "flushed")
	same(t, "stops", reasons(result), tracing.Finished, tracing.Finished, tracing.Finished)
}

// gated is a durable spout that runs out only once it is told where.
type gated struct {
	counting
	limit *atomic.Int64
}

func (g *gated) Next(ctx context.Context, out *runtime.SpoutCollector) error {
	if limit := g.limit.Load(); limit > 0 && int64(g.last) >= limit {
		return runtime.ErrExhausted
	}
	return g.counting.Next(ctx, out)
}

func TestWorkersLeaveAndJoinWithoutLosingAMessage(t *testing.T) {
	t.Parallel()
	for leaver := range 3 {
		t.Run(fmt.Sprint("w", leaver+1), func(t *testing.T) {
			t.Parallel()
			var limit atomic.Int64
			var seen notes[any]
			source := countTo(0)
			source.New = func() runtime.Spout { return &gated{limit: &limit} }
			cluster := start(t, pipeline(source, noting(&seen)), 3)
			awaitMoreAcks(t, cluster)
			cluster.Workers[leaver].Leave()
			clustertest.Receive(t, "the leaver", cluster.Workers[leaver].Done())
			awaitMoreAcks(t, cluster)
			clustertest.Receive(t, "the joiner's tasks", cluster.Join().Assigned())
			awaitMoreAcks(t, cluster)
			limit.Store(cluster.Progress().Acked)

			want := []tracing.StopReason{tracing.Finished, tracing.Finished, tracing.Finished, tracing.Finished}
			want[leaver] = tracing.Left
			same(t, "stops", reasons(cluster.Wait().MustPass(moved...)), want...)
			distinct := map[any]bool{}
			for _, value := range seen.all() {
				distinct[value] = true
			}
			for n := int64(1); n <= limit.Load(); n++ {
				if !distinct[n] {
					t.Fatalf("the sink never got %d", n)
				}
			}
		})
	}
}

func TestLastWorkerToLeaveEndsTheRun(t *testing.T) {
	t.Parallel()
	cluster := start(t, pipeline(countTo(0), ack), 3)
	awaitMoreAcks(t, cluster)
	for _, w := range cluster.Workers {
		w.Leave()
	}
	for _, reason := range reasons(cluster.Wait().MustPass(append(moved, "open-messages", "nothing-open")...)) {
		if reason != tracing.Left && reason != tracing.Drained {
			t.Errorf("a worker stopped %s", reason)
		}
	}
}

func TestRunEndsThoughBoltsEmitOnEveryTick(t *testing.T) {
	t.Parallel()
	ticking := bolt("ticking", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		if in.IsTick() {
			return out.Emit(nil, "tock")
		}
		return ack(in, out)
	})
	sink := bolt("sink", grouped("ticking", runtime.All), ack)
	ticking.Tick, ticking.Parallelism, sink.Parallelism = 30*time.Millisecond, 3, 3
	source := newFeeder()
	cluster := start(t, topologyOf(source.spec("source"), ticking, sink), 3)
	clustertest.Await(t, "ticks everywhere", func() bool { return cluster.Progress().Transferred > 30 })
	source.end()
	same(t, "stops", reasons(cluster.Wait().MustPass("starved")), tracing.Finished, tracing.Finished, tracing.Finished)
}
