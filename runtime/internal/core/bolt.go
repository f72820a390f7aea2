package core

import (
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// startBolt is called under lockAll.
func (w *Core) startBolt(s *slot) {
	s.inbox = w.newInbox()
	first := w.newCollector(s)
	first.task.spawn(func() {
		for c := first; c != nil; {
			c.run()
			s.mu.Lock()
			c = c.successor
			s.mu.Unlock()
		}
	})
}

// run hands tuples to a new bolt until the task stops or restarts.
func (c *Collector) run() {
	execute := c.execute
	if c.keeping != nil {
		if execute = c.executeOnce; !c.restore() {
			return
		}
	}
	code, opened := c.task.open()
	if !opened {
		return
	}
	defer c.task.close(code)
	var ticks <-chan time.Time
	if period := c.task.slot.component.Tick; period > 0 {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		ticks = ticker.C
	}
	for in := c.next(ticks); in != nil && c.task.core.mayCall(); in = c.next(ticks) {
		err := execute(code, in)
		if in.IsTick() {
			tickIsDue(ticks) // one that fell due meanwhile would starve the tuples
		}
		switch {
		case err == nil || c.task.ctx.Err() != nil:
		case errors.Is(err, ErrStopped): // no error, but the bolt has not seen to in
			c.failFor(in, err)
		case c.task.core.layout.OnError == layout.StopRun:
			c.task.abort(err)
		case c.task.core.layout.OnError == layout.RestartTask:
			if c.keeping != nil { // or the steps before it would lose an attempt
				c.awaitStorer(c.allReleased)
			}
			c.restart(in, err, acker.Fail)
		default:
			c.task.Report(err)
			c.failFor(in, err)
		}
	}
}

func (c *Collector) execute(code Code, in *Tuple) (err error) {
	defer catch(&err)
	return code.Execute(in, c)
}

func tickIsDue(ticks <-chan time.Time) bool {
	select {
	case <-ticks:
		return true
	default:
		return false
	}
}

// next waits for the bolt's next tuple. It returns nil once the task has stopped.
func (c *Collector) next(ticks <-chan time.Time) *Tuple {
	s := c.task.slot
	for tickDue := ticks != nil && tickIsDue(ticks); ; {
		var in *Tuple
		c.task.core.pause.Pass()
		s.mu.Lock()
		c.holdLatest()
		revoked, resumed := c.revoked, c.task.core.resumed
		if running := !revoked && resumed == nil; running && tickDue {
			in = c.newTick()
		} else if running {
			in = c.transfer()
		}
		if c.executing = in != nil; !c.executing {
			s.commit()
		}
		c.noteCall()
		s.mu.Unlock()
		if in != nil || revoked {
			return in
		}
		select {
		case <-c.inbox.wake:
		case <-ticks:
			tickDue = true
		case <-resumed:
		case <-c.task.ctx.Done():
		}
	}
}

// transfer takes the oldest queued copy, if there is one, and records it.
func (c *Collector) transfer() *Tuple {
	a := c.inbox.take()
	if a == nil {
		return nil
	}
	w, s := c.task.core, c.task.slot
	stream := w.layout.Streams[a.Stream]
	event := tracing.Transfer{Emit: a.Emit, Source: a.Source, Task: s.id, Local: a.Local, Digest: xxhash.Sum64(a.Payload)}
	if key := stream.SubscriptionOf(s.component).Key; key != nil {
		if w.config.RecordValues {
			c.key = values.AppendKey(c.key[:0], a.Payload, key)
		} else {
			c.key = values.AppendKeyHash(c.key[:0], a.Payload, key, c.keySalt)
		}
		event.Key = c.key
	}
	in := c.newTuple(a)
	in.owner, in.stream, in.source, in.payload, in.transfer = c, stream, int32(a.Source), a.Payload, s.spans.Transfer(event)
	in.anchor.Edges, in.anchor.Trees = a.Edge, a.Trees
	if c.latest = in; a.Lineage != nil || c.keeping != nil {
		in.trail = &c.trails.Take(1, 16)[0]
		in.trail.lineage, in.trail.digest = a.Lineage, event.Digest
	}
	s.progress.Transferred++
	s.addCredit(a)
	s.commitUnless(true, in.transfer.End)
	return in
}

// newTuple takes from a slab. A tuple that is kept keeps its slab, so a large one gets none.
func (c *Collector) newTuple(a *Arrival) *Tuple {
	const largestInSlab, slab = 256, 14
	if cargo.Size(a.Payload, len(a.Trees)) > largestInSlab {
		return new(Tuple)
	}
	return &c.tuples.Take(1, min(slab, 1+c.inbox.backlog()))[0]
}

// failFor fails in on the bolt's behalf.
func (c *Collector) failFor(in *Tuple, err error) {
	s := c.task.slot
	s.mu.Lock()
	defer s.commitAndUnlock()
	if !c.revoked {
		c.forfeit(in, s.spans.Fail, err.Error(), acker.Fail)
	}
}

// restart fails culprit, if the error is known to be about one tuple, and replaces the bolt.
func (c *Collector) restart(culprit *Tuple, err error, others acker.Kind) {
	s := c.task.slot
	s.mu.Lock()
	defer s.commitAndUnlock()
	if c.revoked {
		c.task.logError(err)
		return
	}
	c.task.reportRestart(err)
	c.forfeit(culprit, s.spans.Fail, err.Error(), acker.Fail)
	c.replace("the task was restarted after "+err.Error(), others)
}

// replace fails all that the bolt holds, and makes the collector for the next. The caller holds the slot's lock.
func (c *Collector) replace(reason string, kind acker.Kind) {
	s := c.task.slot
	c.holdLatest()
	for held := c.held.oldestTracked(); held != nil; held = c.held.oldestTracked() {
		c.forfeit(held, s.spans.FailForRestart, reason, kind)
	}
	c.revoke()
	c.successor = c.task.core.newCollector(s)
}

// forfeit fails a tuple unless it was answered.
func (c *Collector) forfeit(in *Tuple, record func(int, tracing.Span, string), reason string, kind acker.Kind) {
	if in == nil || in.IsTick() || in.state != unanswered {
		return
	}
	record(c.task.ID(), in.transfer, reason)
	in.state = forfeited
	c.held.remove(in)
	c.task.slot.tellTrees(in.anchor.Trees, kind)
}
