package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

// broker stores one position, and has a record at each even offset below end.
type broker struct {
	end, committed atomic.Int64
	down           atomic.Bool
	acked          notes[string]
}

// reader blocks in Next once it has caught up, unless it is to run out.
type reader struct {
	*broker
	runsOut   bool
	partition *runtime.Partition
	next      int64
}

func (r *reader) Open(task *runtime.Task) error {
	r.next = r.committed.Load()
	r.partition = task.Resume(runtime.Log{Topic: "orders", ID: "0"}, r.next)
	return nil
}

func (r *reader) Next(ctx context.Context, _ *runtime.SpoutCollector) error {
	offset := r.next + r.next%2
	if offset >= r.end.Load() && r.runsOut {
		return runtime.ErrExhausted
	} else if offset >= r.end.Load() {
		<-ctx.Done()
		return nil
	}
	r.next = offset + 1
	return errors.Join(r.partition.Fetched(offset, 1), r.partition.Emit(fmt.Sprint(offset), offset, offset))
}

func (r *reader) Commit(_ context.Context, positions []runtime.Position) error {
	if r.down.Load() {
		return errors.New("the broker is down")
	}
	r.committed.Store(positions[0].Offset)
	return nil
}

func (r *reader) Ack(id string) { r.acked.add(id) }
func (r *reader) Fail(string)   {}

func (b *broker) spec(end int64, runsOut bool) runtime.SpoutSpec {
	b.end.Store(end)
	return runtime.SpoutSpec{
		Name: "source", Fields: oneField, Durable: true, ConcurrentAcks: true,
		New: func() runtime.Spout { return &reader{broker: b, runsOut: runsOut} },
	}
}

func poisonedBy(value int64) runtime.BoltFunc {
	return runtime.BasicFunc(func(in *runtime.Tuple, _ runtime.BasicCollector) error {
		if in.Values()[0] == value {
			return errors.New("poison")
		}
		return nil
	}).Execute
}

func accountOf(a assertions.Account) string {
	return fmt.Sprintf("%d done, %d rejected, %d owed, %d lost, %d open", a.Done, a.Rejected, a.Owed, a.Lost, a.Open)
}

func TestSpoutHearsAndCommitsWhileNextBlocks(t *testing.T) {
	t.Parallel()
	var b broker
	b.down.Store(true)
	cluster := start(t, topologyOf(b.spec(20, false), bolt("sink", from("source"), ack)), 2)
	b.acked.await(t, 10)
	b.down.Store(false)
	clustertest.Await(t, "the commit", func() bool { return b.committed.Load() == 19 })
	cluster.Workers[0].Drain()
	equal(t, "the account", accountOf(cluster.Wait().Account), "10 done, 0 rejected, 0 owed, 0 lost, 0 open")
}

func TestWhatBecomesOfAPoisonedRecord(t *testing.T) {
	t.Parallel()
	rejecting := runtime.BasicFunc(func(in *runtime.Tuple, _ runtime.BasicCollector) error {
		if in.Values()[0] == int64(6) {
			return fmt.Errorf("%w: no such customer", runtime.ErrRejected)
		}
		return nil
	}).Execute
	for name, c := range map[string]struct {
		sink, dead runtime.BoltFunc
		committed  int64
		account    string
	}{
		"given up":              {poisonedBy(6), nil, 6, "9 done, 0 rejected, 0 owed, 1 lost, 0 open"},
		"rejected":              {rejecting, nil, 19, "9 done, 1 rejected, 0 owed, 0 lost, 0 open"},
		"a dead letter":         {poisonedBy(6), ack, 19, "9 done, 1 rejected, 0 owed, 0 lost, 0 open"},
		"its dead letter fails": {poisonedBy(6), poisonedBy(6), 6, "9 done, 0 rejected, 0 owed, 1 lost, 0 open"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var b broker
			source, bolts := b.spec(20, true), []runtime.BoltSpec{bolt("sink", from("source"), c.sink)}
			if c.dead != nil {
				source.DeadLetter, bolts = "dead", append(bolts, bolt("morgue", []runtime.Input{{From: "source", Stream: "dead"}}, c.dead))
			}
			topology := topologyOf(source, bolts...)
			topology.MaxAttempts = 2
			result := runtimetest.Run(t, topology, runtimetest.Options{Allow: []string{"nothing-lost", "given-up"}})
			equal(t, "the account", accountOf(result.Account), c.account)
			equal(t, "the broker's position", b.committed.Load(), c.committed)
		})
	}
}

// replaying sends again whatever fails, or gives it up.
type replaying struct {
	givesUp bool
	queue   []string
	out     *runtime.SpoutCollector
	acked   *notes[string]
}

func (r *replaying) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if r.out = out; len(r.queue) == 0 {
		return runtime.ErrExhausted
	}
	n, _ := strconv.Atoi(r.queue[0])
	r.queue = r.queue[1:]
	return out.Emit(strconv.Itoa(n), n)
}

func (r *replaying) Ack(id string) { r.acked.add(id) }

func (r *replaying) Fail(id string) {
	if r.givesUp {
		r.out.GiveUp(id, "enough")
	} else {
		r.queue = append(r.queue, id)
	}
}

func TestDeadLettersOfASpoutThatReplaysForItself(t *testing.T) {
	t.Parallel()
	ignoring := func(in *runtime.Tuple, out *runtime.Collector) error {
		if in.Values()[0] != int64(2) {
			out.Ack(in)
		}
		return nil
	}
	for name, sink := range map[string]runtime.BoltFunc{"fails": poisonedBy(2), "is given up": poisonedBy(2), "times out": ignoring} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var acked notes[string]
			var dead notes[any]
			topology := topologyOf(runtime.SpoutSpec{
				Name: "source", Fields: oneField, OwnReplay: true, DeadLetter: "dead",
				New: func() runtime.Spout {
					return &replaying{givesUp: name == "is given up", queue: []string{"1", "2"}, acked: &acked}
				},
			}, bolt("sink", from("source"), sink), bolt("morgue", []runtime.Input{{From: "source", Stream: "dead"}}, noting(&dead)))
			if topology.MaxAttempts = 2; name == "times out" {
				topology.Timeout = time.Second
			}
			result := runtimetest.Run(t, topology, runtimetest.Options{Allow: []string{"unanswered", "late-acks", "overdue"}})
			equal(t, "the account", accountOf(result.Account), "1 done, 1 rejected, 0 owed, 0 lost, 0 open")
			same(t, "the dead letters", slices.Compact(dead.all()), any(int64(2)))
			same(t, "the acks", sorted(acked.all()), "1", "2")
		})
	}
}

func TestCheckpointStaysBelowAMessageThatWasGivenUp(t *testing.T) {
	t.Parallel()
	var resumedAfter notes[string]
	var once sync.Once
	source := countTo(0)
	source.New = func() runtime.Spout { return &stumbling{resumedAfter: &resumedAfter, once: &once} }
	topology := topologyOf(source, bolt("sink", from("source"), poisonedBy(3)))
	topology.MaxAttempts, topology.OnError = 1, runtime.RestartTask
	runtimetest.Run(t, topology, runtimetest.Options{Workers: 1, Allow: []string{"nothing-lost", "given-up", "task-errors"}})
	same(t, "the checkpoints", resumedAfter.all(), "", "2")
}

// stumbling panics once, when it has heard of all five of its messages.
type stumbling struct {
	counting
	heard        int
	resumedAfter *notes[string]
	once         *sync.Once
}

func (s *stumbling) Open(task *runtime.Task) error {
	s.limit = 5
	s.resumedAfter.add(task.Checkpoint())
	return s.counting.Open(task)
}

func (s *stumbling) Fail(id string) { s.Ack(id) }

func (s *stumbling) Ack(string) {
	if s.heard++; s.heard == 5 {
		s.once.Do(func() { panic("now") })
	}
}

func TestARecordIsOneMessageAndOffsetsRise(t *testing.T) {
	t.Parallel()
	var refusals notes[error]
	topology := topologyOf(runtime.SpoutSpec{Name: "source", Fields: oneField, Durable: true, New: func() runtime.Spout {
		return &oneTurn{play: func(task *runtime.Task) error {
			p := task.Resume(runtime.Log{ID: "0"}, 0)
			sound := errors.Join(p.Fetched(0, 3), p.Emit("2", 2, 2), p.Reject(1, "empty"), p.Emit("0", 0, 0))
			for _, err := range []error{p.Emit("again", 2, 2), p.Emit("1", 1, 1), p.Fetched(2, 1), p.Reject(0, ""), p.Emit("", 3, 3)} {
				refusals.add(err)
			}
			p.Release()
			return errors.Join(sound, p.Emit("9", 9, 9), runtime.ErrExhausted)
		}}
	}}, bolt("sink", from("source"), ack))
	equal(t, "the account", accountOf(runtimetest.Run(t, topology, runtimetest.Options{}).Account), "2 done, 1 rejected, 0 owed, 0 lost, 0 open")
	for i, err := range refusals.all() {
		if err == nil || !strings.Contains(err.Error(), "partition 0") {
			t.Errorf("mistake %d gave %v", i, err)
		}
	}
}

// oneTurn plays once, in Next.
type oneTurn struct {
	task *runtime.Task
	play func(*runtime.Task) error
}

func (s *oneTurn) Open(task *runtime.Task) error {
	s.task = task
	return nil
}

func (s *oneTurn) Next(context.Context, *runtime.SpoutCollector) error {
	play := s.play
	s.play = func(*runtime.Task) error { return runtime.ErrExhausted }
	return play(s.task)
}
