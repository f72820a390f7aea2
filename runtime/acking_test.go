package runtime_test

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

func failing(reject func(value any) bool) runtime.BoltFunc {
	return func(in *runtime.Tuple, out *runtime.Collector) error {
		if reject(in.Values()[0]) {
			out.Fail(in, "rejected")
			return nil
		}
		return ack(in, out)
	}
}

func TestFailedMessageIsReplayedToEverySubscriber(t *testing.T) {
	t.Parallel()
	source := fed("x")
	var tries atomic.Int64
	var seen notes[any]
	result := clustertest.Run(t, topologyOf(source.spec("source"),
		bolt("picky", from("source"), failing(func(any) bool { return tries.Add(1) < 3 })),
		bolt("bystander", from("source"), noting(&seen))), 2).MustPass()
	same(t, "the bystander's inputs", seen.all(), "x", "x", "x")
	same(t, "acked", source.acked.all(), "1")
	same(t, "failed", source.failed.all())
	equal(t, "failed roots", result.Totals.Failed, 2)
}

func TestMessageIsGivenUpAfterMaxAttempts(t *testing.T) {
	t.Parallel()
	source := fed("good", "poison", "good")
	topology := topologyOf(source.spec("source"), bolt("picky", from("source"), failing(func(v any) bool { return v == "poison" })))
	topology.MaxAttempts = 4
	result := clustertest.Run(t, topology, 2).MustPass("nothing-lost", "given-up")
	same(t, "acked", sorted(source.acked.all()), "1", "3")
	same(t, "failed", source.failed.all(), "2")
	equal(t, "failed roots", result.Totals.Failed, 4)
}

func TestUnansweredTupleTimesOutAndIsReplayed(t *testing.T) {
	t.Parallel()
	var tries atomic.Int64
	topology := topologyOf(countTo(1), bolt("forgetful", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		if tries.Add(1) > 1 {
			out.Ack(in)
		}
		return nil
	}))
	topology.Timeout, topology.MaxAttempts = 100*time.Millisecond, 0
	result := clustertest.Run(t, topology, 2).MustPass("unanswered", "overdue", "late-acks")
	equal(t, "unanswered copies", result.Warned("unanswered"), 1)
	equal(t, "acked roots", result.Totals.Acked, 1)
}

func TestMaxPendingIsHardForASpoutThatNeverReturns(t *testing.T) {
	t.Parallel()
	var inFlight, most atomic.Int64
	source := spout("source", oneField, func(_ context.Context, out *runtime.SpoutCollector) error {
		var emitters sync.WaitGroup
		for g := range 8 {
			emitters.Go(func() {
				for n := range 50 {
					_ = out.Emit(strconv.Itoa(g*50+n), n)
				}
			})
		}
		emitters.Wait()
		return runtime.ErrExhausted
	})
	topology := topologyOf(source, bolt("async", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		most.Store(max(most.Load(), inFlight.Add(1)))
		go func() {
			inFlight.Add(-1)
			out.Ack(in)
		}()
		return nil
	}))
	topology.MaxPending = 3
	equal(t, "acked roots", clustertest.Run(t, topology, 2).MustPass().Totals.Acked, 400)
	if most.Load() > 3 {
		t.Errorf("the bolt held %d tuples at once", most.Load())
	}
}

// stubborn replays from inside Fail, twice, and then gives up.
type stubborn struct {
	*feeder
	out   *runtime.SpoutCollector
	fails map[string]int
}

func (s *stubborn) Next(ctx context.Context, out *runtime.SpoutCollector) error {
	s.out = out
	return s.feeder.Next(ctx, out)
}

func (s *stubborn) Fail(id string) {
	if s.fails[id]++; s.fails[id] > 2 {
		s.out.GiveUp(id, "enough")
	} else if err := s.out.Emit(id, "again "+id); err != nil {
		panic(err)
	}
}

func TestSpoutReplaysForItselfFromInsideFail(t *testing.T) {
	t.Parallel()
	source := &stubborn{feeder: fed("bad", "bad"), fails: map[string]int{}}
	topology := topologyOf(runtime.SpoutSpec{Name: "source", Fields: oneField, OwnReplay: true, UniqueIDs: true, New: func() runtime.Spout { return source }},
		bolt("picky", from("source"), failing(func(v any) bool { return v != "again 1" })))
	topology.MaxPending = 1
	result := clustertest.Run(t, topology, 2).MustPass("nothing-lost", "given-up")
	same(t, "acked", source.acked.all(), "1")
	equal(t, "roots", result.Totals.Roots, 5)
	equal(t, "messages given up", result.Warned("given-up"), 1)
}

func TestUntrackedTuplesAreDeliveredAndNeverReplayed(t *testing.T) {
	t.Parallel()
	var seen atomic.Int64
	topology := topologyOf(spout("source", oneField, func(_ context.Context, out *runtime.SpoutCollector) error {
		for n := range 2000 {
			if err := out.Emit("", n); err != nil {
				return err
			}
		}
		return runtime.ErrExhausted
	}), bolt("picky", from("source"), failing(func(any) bool { return seen.Add(1) > 0 })))
	topology.MaxPending = 1
	equal(t, "roots", clustertest.Run(t, topology, 2).MustPass("untracked", "nothing-lost").Totals.Roots, 0)
	equal(t, "inputs", seen.Load(), 2000)
}

func TestRootWithNoSubscriberIsAcked(t *testing.T) {
	t.Parallel()
	source := fed(1)
	result := clustertest.Run(t, topologyOf(source.spec("source")), 1)
	same(t, "acked", source.acked.all(), "1")
	same(t, "violated rules", result.Violated())
}

func TestWideJoinAcrossTreesAndWorkers(t *testing.T) {
	t.Parallel()
	var seen notes[any]
	result := clustertest.Run(t, topologyOf(countTo(1000),
		bolt("double", from("source"), relay(2)), boltOf("join", 1, from("double"), joining(500, &seen)),
		boltOf("rejoin", 1, from("join"), joining(4, &seen)), bolt("sink", from("rejoin"), ack)), 3).MustPass()
	equal(t, "acked roots", result.Totals.Acked, 1000)
}

func TestMisuseIsRecordedAndHarmsNoTree(t *testing.T) {
	t.Parallel()
	for rule, misuse := range map[string]runtime.BoltFunc{
		"answer-once": func(in *runtime.Tuple, out *runtime.Collector) error {
			err := relay(1)(in, out)
			out.Ack(in)
			out.Fail(in, "second thoughts")
			return err
		},
		"anchor-order": func(in *runtime.Tuple, out *runtime.Collector) error {
			out.Ack(in)
			return out.Emit(in, "late")
		},
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			source := fed(numbers(20)...)
			var seen notes[any]
			result := clustertest.Run(t, topologyOf(source.spec("source"),
				bolt("careless", from("source"), misuse), bolt("sink", from("careless"), noting(&seen))), 2)
			same(t, "violated rules", result.Violated(), rule)
			equal(t, "roots", result.Totals.Roots, 20)
			equal(t, "acks", len(source.acked.all()), 20)
			equal(t, "the sink's inputs", len(seen.all()), 20)
		})
	}
}
