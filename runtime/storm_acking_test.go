package runtime_test

// The scenarios of Apache Storm's own tests of acking, under their names there.

import (
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

func TestStormTimeout(t *testing.T) {
	t.Parallel()
	source := fed("a", "b", "c")
	spec := source.spec("source")
	spec.OwnReplay = true
	topology := topologyOf(spec, bolt("every other", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		if in.Values()[0] != "b" {
			out.Ack(in)
		}
		return nil
	}))
	topology.Timeout = 2 * time.Second
	cluster := start(t, topology, 1)
	source.failed.await(t, 1)
	result := cluster.Wait()

	same(t, "acked", source.acked.all(), "1", "3")
	same(t, "failed", source.failed.all(), "2")
	equal(t, "timeouts", result.Totals.TimedOut, 1)
	// sound-fail holds, so the timeout was not early. Like Storm's, this spout does not replay.
	result.MustPass("nothing-lost", "unanswered", "open-messages")
	equal(t, "lost messages", result.Account.Lost, 1)
}

func TestStormAcking(t *testing.T) {
	t.Parallel()
	a, b, c := newFeeder(), newFeeder(), newFeeder()
	var joined notes[any]
	topology := topologyOf(a.spec("a"),
		bolt("twice", from("a"), relay(2)), bolt("four times", from("b"), relay(4)), bolt("once", from("c"), relay(1)),
		boltOf("join", 1, from("twice", "four times", "once"), joining(3, &joined)), bolt("sink", from("join"), ack))
	topology.AddSpout(b.spec("b"))
	topology.AddSpout(c.spec("c"))
	cluster := start(t, topology, 3)

	for i, step := range []struct {
		feed   *feeder
		joined int
		acks   [3]int
	}{{a, 2, [3]int{0, 0, 0}}, {b, 6, [3]int{1, 1, 0}}, {a, 8, [3]int{1, 1, 0}}, {a, 10, [3]int{2, 1, 0}}, {c, 11, [3]int{2, 1, 0}}, {c, 12, [3]int{3, 1, 2}}} {
		step.feed.feed(i)
		joined.await(t, step.joined)
		for j, source := range []*feeder{a, b, c} {
			source.acked.await(t, step.acks[j])
			equal(t, "acks after step "+strconv.Itoa(i), len(source.acked.all()), step.acks[j])
		}
	}
	cluster.Workers[0].Drain()
	cluster.Wait().MustPass()
}

func TestStormAckBranching(t *testing.T) {
	t.Parallel()
	source := newFeeder()
	var joined notes[any]
	cluster := start(t, topologyOf(source.spec("source"),
		bolt("left", from("source"), relay(1)), bolt("right", from("source"), relay(1)),
		boltOf("join", 1, from("left", "right"), joining(4, &joined))), 2)

	source.feed(1)
	joined.await(t, 2)
	same(t, "acks after one root", source.acked.all())
	source.feed(2)
	source.end()
	cluster.Wait().MustPass()
	same(t, "acks after two roots", sorted(source.acked.all()), "1", "2")
}

func TestStormAckingSelfAnchor(t *testing.T) {
	t.Parallel()
	source := fed(1, 2, 3)
	clustertest.Run(t, topologyOf(source.spec("source"),
		bolt("twice anchored", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
			_, err := out.Send(runtime.Output{Anchors: []*runtime.Tuple{in, in}, Values: in.Values()})
			out.Ack(in)
			return err
		}),
		bolt("sink", from("twice anchored"), ack)), 2).MustPass()
	same(t, "acked", sorted(source.acked.all()), "1", "2", "3")
}

// Storm's testPendingTuplesRotateShouldBeCalledOnlyOnce: spout tasks that share a
// worker do not age each other's roots.
func TestStormTasksOfOneWorkerTimeOutNoEarlier(t *testing.T) {
	t.Parallel()
	spec := runtime.SpoutSpec{Name: "source", Fields: oneField, Parallelism: 5, New: func() runtime.Spout { return fed(1) }}
	topology := topologyOf(spec, bolt("mute", from("source"), func(*runtime.Tuple, *runtime.Collector) error { return nil }))
	topology.Timeout, topology.MaxAttempts = 200*time.Millisecond, 1
	result := clustertest.Run(t, topology, 1).MustPass("nothing-lost", "given-up", "unanswered", "overdue")
	equal(t, "messages given up", result.Warned("given-up"), 5)
}

func TestStormTickTuples(t *testing.T) {
	t.Parallel()
	source := newFeeder()
	var ticks atomic.Int64
	ticking := bolt("ticking", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		if in.IsTick() {
			if in.Source() != "__system" || in.SourceTask() != -1 || in.Stream() != "__tick" || in.Values()[0] != 0.02 {
				t.Errorf("a tick from %s %d on %s holds %v", in.Source(), in.SourceTask(), in.Stream(), in.Values())
			}
			ticks.Add(1)
			out.Fail(in, "answers to a tick are ignored")
		}
		return ack(in, out)
	})
	ticking.Tick = 20 * time.Millisecond
	cluster := start(t, topologyOf(source.spec("source"), ticking), 1)
	clustertest.Await(t, "three ticks", func() bool { return ticks.Load() >= 3 })
	source.feed(1)
	source.end()
	equal(t, "transfers", cluster.Wait().MustPass().Totals.Transfers, 1)
}
