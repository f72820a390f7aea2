package engine

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/tracing"
)

// message is one piece of a spout's work, through all of its attempts.
type message struct {
	id       string
	out      outgoing
	attempts int
	failures int // the attempts that count against max_attempts
	root     tracing.Span
	from     Source
	waiting  acker.Root

	due        int64 // of the replay
	timedOutAt int64 // while it is not known whether an outage was to blame

	number int64 // in positions.unplaced, or 0
}

// Source says where a message came from. Any part may be missing.
type Source struct {
	Origin    *trace.SpanContext
	Partition *Partition
	Offset    int64
}

// Emit sends a spout's tuple, tracked unless id is empty. If chosen is not nil,
// it gets the targets.
func (c *SpoutCollector) Emit(id string, o Output, chosen *[]int) error {
	return c.EmitFrom(Source{}, id, o, chosen)
}

// EmitFrom is Emit for a message whose source is known.
func (c *SpoutCollector) EmitFrom(from Source, id string, o Output, chosen *[]int) error {
	out, err := c.prepare(o)
	if err == nil {
		err = c.lockWithRoom(id, &out)
	}
	if err != nil {
		return c.refuse(err)
	}
	var owed debt
	switch p := from.Partition; {
	case p != nil && p.spout == c && p.released: // its next reader has the record
	case p != nil || id != "":
		owed, err = c.emitMessage(id, out, from, chosen)
	default:
		owed, err = c.emitUntracked(&out, from.Origin, chosen)
	}
	c.task.slot.mu.Unlock()
	if err != nil {
		return c.refuse(err)
	}
	c.emits.Add(1)
	c.pay(owed)
	return nil
}

func (c *SpoutCollector) full() bool {
	return c.policy.MaxPending > 0 && c.inFlight >= c.policy.MaxPending
}

// lockWithRoom takes the slot's lock at a moment when a tuple may be emitted.
func (c *SpoutCollector) lockWithRoom(id string, out *outgoing) error {
	for {
		if err := c.lockRunning(); err != nil {
			return err
		}
		if c.task.worker.draining && !c.passesDrain(id, out) {
			if c.finishesTurns { // the protocol has no way to tell a child
				c.task.worker.recorder.Refusal(c.task.ID(), fmt.Sprintf("the new message %q came while the run was draining", id))
			}
			c.task.slot.mu.Unlock()
			return ErrStopped
		}
		if id != "" && c.finishesTurns {
			c.noteBurst()
		}
		if id == "" || !c.full() {
			return nil
		}
		if c.room == nil {
			c.room = make(chan struct{})
		}
		room, interrupted := c.room, c.active.Done()
		if c.task.worker.draining {
			interrupted = c.task.ctx.Done()
		}
		c.wakes.pay()
		c.task.slot.mu.Unlock()
		c.task.waiting.Add(1)
		select {
		case <-room:
		case <-interrupted:
		}
		c.task.waiting.Add(-1)
	}
}

// passesDrain lets replays through. One from within Fail may have any id and values.
func (c *SpoutCollector) passesDrain(id string, out *outgoing) bool {
	return c.finishesTurns && c.phase == inNext || c.inFail || c.failed.replayedBy(id, out) != nil
}

// noteBurst records, once, that a child's turn emits more than Storm would have
// room for. There a spout hears nothing during its turn, and is never held back in it.
func (c *SpoutCollector) noteBurst() {
	if limit := c.task.worker.layout.MaxPending; !c.burst && limit > 0 && c.phase == inNext && c.inFlight+len(c.news) >= limit {
		c.burst = true
		c.task.worker.recorder.Burst(c.task.ID(), fmt.Sprintf("one next emitted past max_pending (%d)", limit))
	}
}

func (c *SpoutCollector) emitUntracked(out *outgoing, origin *trace.SpanContext, chosen *[]int) (debt, error) {
	if _, err := c.route(out, 0); err != nil {
		return debt{}, err
	}
	return c.dispatch(out, c.record(out, tracing.Emit{Origin: orNone(origin)}), nil, chosen), nil
}

func (c *SpoutCollector) emitMessage(id string, out outgoing, from Source, chosen *[]int) (debt, error) {
	if from.Partition != nil {
		if err := from.Partition.checkEmit(c, id, from.Offset); err != nil {
			return debt{}, err
		}
	}
	edges, err := c.route(&out, 1)
	if err != nil {
		return debt{}, err
	}
	var m *message
	if replayed := c.failed.replayedBy(id, &out); replayed != nil {
		m = c.failed.take(replayed)
	} else {
		m = c.newMessage(id)
	}
	if m.out, m.from.Origin = out, cmp.Or(from.Origin, m.from.Origin); from.Partition != nil {
		m.from.Partition, m.from.Offset = from.Partition, from.Offset
	}
	c.openMessage(m)
	c.inFlight++
	return c.attempt(m, edges, chosen), nil
}

func (c *SpoutCollector) newMessage(id string) *message {
	last := len(c.spare) - 1
	if last < 0 {
		return &message{id: id}
	}
	m := c.spare[last]
	c.spare, m.id = c.spare[:last], id
	return m
}

// recycle takes a message that was acked, and to which nothing refers any more.
func (c *SpoutCollector) recycle(m *message) {
	const mostSpare = 1024
	if len(c.spare) < mostSpare {
		*m = message{}
		c.spare = append(c.spare, m)
	}
}

// attempt emits a root for a message that was just routed.
func (c *SpoutCollector) attempt(m *message, edges uint64, chosen *[]int) debt {
	trees := c.trees.Take(1, 32) // not part of m, since copies can outlive it
	if m.attempts++; m.attempts > 1 {
		c.task.slot.progress.Replayed++
	}
	root := tracing.Emit{MessageID: m.id, Attempt: m.attempts, Previous: m.root, Origin: orNone(m.from.Origin)}
	if m.from.Partition != nil {
		root.From, root.Offset = m.from.Partition.reader, m.from.Offset
	}
	m.root = c.record(&m.out, root)
	c.lastRoot++
	m.waiting = acker.Root{ID: c.lastRoot, Edges: edges, Deadline: c.deadlineFrom(m.root.End), Message: m}
	trees[0] = acker.Tree{Spout: c.task.ID(), Root: m.waiting.ID, Weight: 1}
	c.roots.Add(&m.waiting)
	owed := c.dispatch(&m.out, m.root, trees, chosen)
	if len(c.targets) == 0 {
		c.apply(acker.Answer{Kind: acker.Ack, Root: m.waiting.ID}) // nobody subscribes
	}
	return owed
}

func orNone(origin *trace.SpanContext) trace.SpanContext {
	if origin == nil {
		return trace.SpanContext{}
	}
	return *origin
}

func (c *SpoutCollector) deadlineFrom(now int64) int64 {
	return now + min(int64(c.task.worker.layout.Timeout), math.MaxInt64-now)
}

// hear takes answers for the slot's spout, if it is running here.
func (s *slot) hear(answers ...acker.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spout != nil {
		for _, answer := range answers {
			s.spout.apply(answer)
		}
	}
}

func (c *SpoutCollector) apply(answer acker.Answer) {
	if answer.Kind == acker.Extend {
		c.roots.Renew(answer.Root, c.deadlineFrom(c.task.worker.recorder.Now()))
		return
	}
	root := c.roots.Apply(answer)
	if root == nil {
		return
	}
	if answer.Kind == acker.Ack {
		c.task.worker.countAck()
		m := c.settle(root, tracing.Acked)
		c.finishMessage(m)
		c.conclude(outcome{id: m.id})
		c.recycle(m)
		return
	}
	m := c.settle(root, tracing.Failed)
	if answer.Kind == acker.Fail {
		m.failures++
	}
	c.retry(m, backoff(m.attempts))
}

func (c *SpoutCollector) settle(root *acker.Root, how tracing.Outcome) *message {
	m := root.Message.(*message)
	c.task.worker.recorder.Settle(c.task.ID(), m.root, how, root.Receipt)
	return m
}

// abandon settles every root at once, and replays it unless the task has stopped.
func (c *SpoutCollector) abandon() {
	for root := c.roots.Expire(math.MaxInt64); root != nil; root = c.roots.Expire(math.MaxInt64) {
		if m := c.settle(root, tracing.Abandoned); !c.revoked {
			c.retry(m, 0)
		}
	}
}

func (c *SpoutCollector) watchDeadlines() {
	w, s := c.task.worker, c.task.slot
	for wait := time.Duration(0); ; {
		select {
		case <-time.After(wait):
		case <-c.task.ctx.Done():
			return
		}
		w.pause.Pass()
		s.mu.Lock()
		now := w.recorder.Now()
		for root := c.roots.Expire(now); root != nil; root = c.roots.Expire(now) {
			// A message is owed one replay, however often an Acker returns its root.
			if m := c.settle(root, tracing.TimedOut); m.timedOutAt != now {
				m.timedOutAt = now
				c.retry(m, backoff(m.attempts))
			}
		}
		wait = w.layout.Timeout // no later root can be due sooner
		if deadline, waiting := c.roots.NextDeadline(); waiting {
			wait = time.Duration(deadline - now)
		}
		s.mu.Unlock()
	}
}
