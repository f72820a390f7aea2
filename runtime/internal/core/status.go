package core

import (
	"time"

	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/runtime/internal/stall"
)

// Progress counts what a worker's tasks have done.
type Progress struct {
	Emitted, Transferred int64
	Acked, Replayed      int64
	Errors               int64
}

// Progress returns the counts so far.
func (w *Core) Progress() (sum Progress) {
	for _, s := range w.slots {
		s.mu.Lock()
		sum.Add(s.progress)
		s.mu.Unlock()
	}
	sum.Acked, sum.Errors = w.acked.Load(), w.taskErrors.Load()
	return sum
}

// Add adds other's counts to p's.
func (p *Progress) Add(other Progress) {
	p.Emitted += other.Emitted
	p.Transferred += other.Transferred
	p.Acked += other.Acked
	p.Replayed += other.Replayed
	p.Errors += other.Errors
}

// Waits counts the messages that are neither acked nor given up, and says what the tasks wait for.
func (w *Core) Waits() (inFlight int, waits []stall.Reason) {
	defer w.lockAll()()
	for _, s := range w.slots {
		if s.spout != nil {
			inFlight += s.spout.inFlight
		}
		if t := s.task(); t != nil && !w.suspended {
			waits = append(waits, t.waits()...)
		}
	}
	return inFlight, waits
}

// Await says what the task waits for outside the run, or with "" that it no longer does.
func (t *Task) Await(what string) {
	t.slot.mu.Lock()
	before := t.awaited
	t.awaited = what
	if t.slot.mu.Unlock(); what != "" && what != before {
		t.log.Warn().Str("for", what).Msg("waiting")
	} else if what != before {
		t.log.Info().Msg("no longer waiting")
	}
}

// waits is called under the slot's lock.
func (t *Task) waits() (waits []stall.Reason) {
	because := func(kind stall.Kind, words string) {
		waits = append(waits, stall.Because(kind, "%s %s", t.title(), words))
	}
	if t.awaited != "" {
		because(stall.Outside, "waits for "+t.awaited)
	}
	stuck := t.stuck()
	if stuck != "" {
		because(stall.Stuck, "is "+stuck)
	}
	if target := int(t.creditor.Load()); target != 0 {
		waits = append(waits, stall.Because(stall.Queue, "the queue of %s task %d is full", t.core.layout.ComponentOf(target).Name, target))
	}
	switch c := t.spout; {
	case c == nil:
		if held := t.bolt.holds(t.core.recorder.Now()); held > 0 && stuck == "" {
			because(stall.Holding, "holds "+plain.Count(held, "unanswered tuple"))
		}
	case c.inFlight > 0:
		words := "has " + plain.Count(c.inFlight, "message") + " in flight"
		if c.full() {
			words = "is at max_pending, with " + plain.Count(c.inFlight, "message") + " in flight"
		}
		if len(c.owed) > 0 {
			words += ", " + plain.Number(len(c.owed)) + " of them to be replayed"
		}
		because(stall.Pending, words)
	case stuck != "" || c.exhausted || t.core.draining || t.waiting.Load() > 0:
	case t.call.method == nextMethod && t.call.lasted >= stuckAfter:
		because(stall.Source, "has been in Next for "+t.call.lasted.Round(time.Second).String())
	default:
		because(stall.Source, "has nothing to emit")
	}
	return waits
}
