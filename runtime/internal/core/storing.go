package core

import (
	"errors"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/tracing"
)

// claimPoll is how often a task asks for a state that another owner keeps.
const claimPoll = 50 * time.Millisecond

// storing takes steps to the store, many at a time and beside the bolt, and then releases their effects.
type storing struct {
	store      keyed.Store
	wakeStorer chan struct{}
	// progressed is nudged when a revision was taken or released.
	progressed chan struct{}

	// Guarded by the slot's lock.
	open revision
	// inHand says that a revision is being stored or released.
	inHand bool
}

// revision is the steps since the last.
type revision struct {
	// due is false if there is nothing to store, since all its tuples were repeats.
	due, whole     bool
	record, outbox []byte
	digest         uint64
	match          tracing.Match
	effects        []effect
}

// full bounds how far the bolt runs ahead.
func (r *revision) full() bool { return len(r.effects) >= 4096 || len(r.record)+len(r.outbox) >= 4<<20 }

func (s *storing) allReleased() bool { return !s.inHand && !s.open.due && len(s.open.effects) == 0 }

// restore claims the task's state, and starts storing. It returns false if the task has stopped.
func (c *Collector) restore() bool {
	t, s := c.task, c.task.slot
	c.store = wrapped(t.core.host.Store(s.id), t.core.config.Parts.Store)
	stored := c.claim()
	if stored == nil {
		c.store.Close()
		return false
	}
	s.mu.Lock()
	restored := !c.revoked
	var err error
	if restored {
		s.spans.Restore(s.id, stored.Life, tracing.Revision{Number: stored.Revision, Digest: stored.Digest()}, stored.Inherited)
		c.state, c.open = stored.State, revision{outbox: []byte(stored.Outbox), digest: stored.Digest(), match: stored.Match()}
		c.open.due = stored.Outbox != "" || c.open.match != "" // which must be on record even if no tuple comes
		err = c.sendAgain(stored.Outbox, nil, false)
	}
	if s.commitAndUnlock(); err != nil {
		t.abort(err)
	}
	if !restored || err != nil {
		c.store.Close()
		return false
	}
	t.log.Info().Int64("life", stored.Life).Int64("revision", stored.Revision).Msg("restored")
	t.core.tasks.Go(func() { c.keepStoring(stored.Revision) })
	return true
}

func (c *Collector) claim() *keyed.Stored {
	t := c.task
	defer t.Await("")
	for t.core.mayCall() && t.ctx.Err() == nil {
		stored, err := c.store.Claim()
		if err != nil {
			t.abort(err)
			return nil
		} else if stored != nil {
			return stored
		}
		t.Await("its keyed state, which another worker keeps")
		c.turnAway()
		select {
		case <-time.After(claimPoll):
		case <-t.ctx.Done():
		}
	}
	return nil
}

// turnAway fails the queued copies that will be replayed, since their timeouts would use up attempts.
func (c *Collector) turnAway() {
	s := c.task.slot
	s.mu.Lock()
	defer s.commitAndUnlock()
	for !c.revoked && c.task.core.resumed == nil {
		if a := c.inbox.peek(); a == nil || len(a.Trees) == 0 {
			return
		}
		c.forfeit(c.transfer(), s.spans.FailForRestart, keyed.ErrFenced.Error(), acker.Drop)
	}
}

// replaceLog has the next revision be a snapshot that was taken after the last step.
func (c *Collector) replaceLog(snapshot []byte) {
	c.task.slot.mu.Lock()
	defer c.task.slot.mu.Unlock()
	c.open.record, c.open.due, c.open.whole = snapshot, true, true
}

// awaitStorer returns once a condition holds under the slot's lock, or the task has stopped.
func (c *Collector) awaitStorer(condition func() bool) {
	c.task.waiting.Add(1)
	defer c.task.waiting.Add(-1)
	for c.task.ctx.Err() == nil {
		c.task.slot.mu.Lock()
		holds := condition()
		if c.task.slot.commitAndUnlock(); holds {
			return
		}
		select {
		case <-c.progressed:
		case <-c.task.ctx.Done():
		}
	}
}

func (c *Collector) keepStoring(number int64) {
	t, s := c.task, c.task.slot
	defer c.store.Close()
	var r revision
	for c.lockRunning() == nil {
		// The next revision empties an outbox, once its emits have their spans.
		c.open.due = c.open.due || len(r.outbox) > 0
		if clear(r.effects); r.whole {
			r.record = nil
		}
		r, c.open = c.open, revision{record: r.record[:0], outbox: r.outbox[:0], effects: r.effects[:0], digest: c.open.digest, match: c.open.match}
		if r.due {
			number++
			s.spans.Store(s.id, tracing.Revision{Number: number, Digest: r.digest}, r.match)
		}
		c.inHand = r.due || len(r.effects) > 0
		idle := !c.inHand
		s.commitAndUnlock()
		nudge(c.progressed)
		if r.due && !c.save(&r) {
			return
		}
		if c.release(r.effects); idle {
			select {
			case <-c.wakeStorer:
			case <-t.ctx.Done():
			}
		}
	}
}

func (c *Collector) save(r *revision) (saved bool) {
	t := c.task
	if t.core.recorder.Flush(); !t.core.mayCall() {
		return false
	}
	r.record = keyed.AppendOutbox(r.record, r.outbox)
	switch err := c.store.Append(r.record, r.whole); {
	case errors.Is(err, keyed.ErrFenced):
		c.startOver()
	case err != nil:
		t.abort(err)
	default:
		return true
	}
	return false
}

// startOver replaces a bolt that was fenced. That is nobody's error.
func (c *Collector) startOver() {
	c.task.slot.mu.Lock()
	defer c.task.slot.commitAndUnlock()
	if !c.revoked {
		c.task.log.Warn().Msg(keyed.ErrFenced.Error())
		c.replace(keyed.ErrFenced.Error(), acker.Drop)
	}
}

func (c *Collector) release(effects []effect) {
	const turn = 64 // so many for one taking of the lock
	for len(effects) > 0 && c.lockRunning() == nil {
		for n := 0; n < turn && len(effects) > 0 && len(c.task.slot.overdrawn) == 0 || n == 0; n, effects = n+1, effects[1:] {
			c.releaseOne(&effects[0])
		}
		_ = c.unlockAndPay(nil) // it returns the error that it is given
	}
}

func (c *Collector) releaseOne(e *effect) {
	switch {
	case e.kind == anEmit:
		trees, err := c.gather(e.tuples)
		if err == nil {
			err = c.send(&e.out, trees, nil)
		}
		if err != nil && !errors.Is(err, ErrStopped) { // a custom grouping's
			c.task.report(err)
			for _, anchor := range e.tuples {
				c.forfeit(anchor, c.task.slot.spans.Fail, err.Error(), acker.Fail)
			}
		}
	case e.tuples[0].state == forfeited:
	case e.kind == anAck:
		c.recordAck(e.tuples[0], e.reason)
	default:
		c.recordFail(e.tuples[0], e.reason)
	}
}
