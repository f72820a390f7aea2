package core

import (
	"cmp"
	"fmt"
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
	place  int64 // in loose.open, or 0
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
	if err := c.lockRunning(); err != nil {
		return err
	}
	out, err := c.prepare(o)
	if err != nil {
		return c.unlockAndPay(err)
	}
	if err := c.awaitRoom(id, &out); err != nil {
		return err
	}
	switch p := from.Partition; {
	case p != nil && p.spout == c && p.released: // its next reader has the record
	case p != nil || id != "":
		err = c.emitMessage(id, &out, from, chosen)
	default:
		err = c.emitUntracked(&out, from.Origin, chosen)
	}
	if err == nil {
		c.emitted = true
	}
	return c.unlockAndPay(err)
}

func (c *SpoutCollector) full() bool {
	return c.policy.MaxPending > 0 && c.inFlight >= c.policy.MaxPending
}

// awaitRoom returns at a moment when a tuple may be emitted. It gives up the slot's lock meanwhile, and for good on an error.
func (c *SpoutCollector) awaitRoom(id string, out *outgoing) error {
	for {
		if c.task.core.draining && !c.passesDrain(id, out) {
			if c.finishesTurns { // the protocol has no way to tell a child
				c.task.slot.spans.Refusal(c.task.ID(), fmt.Sprintf("the new message %q came while the run was draining", id))
			}
			c.task.slot.commitAndUnlock()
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
		if c.task.core.draining {
			interrupted = c.task.ctx.Done()
		}
		c.task.slot.commitAndUnlock()
		c.task.waiting.Add(1)
		select {
		case <-room:
		case <-interrupted:
		}
		c.task.waiting.Add(-1)
		if err := c.lockRunning(); err != nil {
			return err
		}
	}
}

// passesDrain lets replays through. One from within Fail may have any id and values.
func (c *SpoutCollector) passesDrain(id string, out *outgoing) bool {
	return c.finishesTurns && c.phase == inNext || c.inFail || c.failed.replayedBy(id, out) != nil
}

// noteBurst records, once, that a child's turn emits more than Storm would have
// room for. There a spout hears nothing during its turn, and is never held back in it.
func (c *SpoutCollector) noteBurst() {
	if limit := c.task.core.layout.MaxPending; !c.burst && limit > 0 && c.phase == inNext && c.inFlight+len(c.news) >= limit {
		c.burst = true
		c.task.slot.spans.Burst(c.task.ID(), fmt.Sprintf("one next emitted past max_pending (%d)", limit))
	}
}

func (c *SpoutCollector) emitUntracked(out *outgoing, origin *trace.SpanContext, chosen *[]int) error {
	if _, err := c.route(out, 0); err != nil {
		return err
	}
	c.event = tracing.Emit{Origin: orNone(origin), Values: c.event.Values}
	emit := c.record(out)
	c.dispatch(out, emit, nil, chosen)
	c.commitUnlessInStreak(emit.End)
	return nil
}

// commitUnlessInStreak guesses that a spout whose last emit was just before this one is about to send more.
func (c *SpoutCollector) commitUnlessInStreak(now int64) {
	const streakGap = 25 * time.Microsecond
	c.task.slot.commitUnless(now-c.lastEmit < int64(streakGap), now)
	c.lastEmit = now
}

func (c *SpoutCollector) emitMessage(id string, out *outgoing, from Source, chosen *[]int) error {
	if from.Partition != nil {
		if err := from.Partition.checkEmit(c, id, from.Offset); err != nil {
			return err
		}
	}
	var m *message
	replayed := c.failed.replayedBy(id, out)
	if replayed != nil {
		m = replayed.message
	}
	out.lineage = c.lineageOf(id, from, m)
	edges, err := c.route(out, 1)
	if err != nil {
		return err
	}
	if replayed != nil {
		c.failed.take(replayed)
	} else {
		m = c.newMessage(id)
	}
	if m.out, m.from.Origin = *out, cmp.Or(from.Origin, m.from.Origin); from.Partition != nil {
		m.from.Partition, m.from.Offset = from.Partition, from.Offset
	}
	c.openMessage(m)
	c.inFlight++
	c.attempt(m, edges, chosen)
	return nil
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
	const mostSpare = 4096
	if len(c.spare) < mostSpare {
		*m = message{}
		c.spare = append(c.spare, m)
	}
}

// attempt emits a root for a message that was just routed.
func (c *SpoutCollector) attempt(m *message, edges uint64, chosen *[]int) {
	trees := c.trees.Take(1, 32) // not part of m, since copies can outlive it
	if m.attempts++; m.attempts > 1 {
		c.task.slot.progress.Replayed++
	}
	root := &c.event
	root.MessageID, root.Attempt, root.Previous, root.Origin, root.From = m.id, m.attempts, m.root, orNone(m.from.Origin), nil
	if m.from.Partition != nil {
		root.From, root.Offset = m.from.Partition.reader, m.from.Offset
	}
	m.root = c.record(&m.out)
	c.lastRoot++
	m.waiting = acker.Root{ID: c.lastRoot, Edges: edges, Deadline: c.deadlineFrom(m.root.End), Message: m}
	trees[0] = acker.Tree{Spout: c.task.ID(), Root: m.waiting.ID, Weight: 1}
	c.roots.Add(&m.waiting)
	c.dispatch(&m.out, m.root, trees, chosen)
	c.commitUnlessInStreak(m.root.End)
	if len(c.targets) == 0 {
		c.apply(acker.Answer{Kind: acker.Ack, Root: m.waiting.ID}) // nobody subscribes
	}
}

func orNone(origin *trace.SpanContext) trace.SpanContext {
	if origin == nil {
		return trace.SpanContext{}
	}
	return *origin
}
