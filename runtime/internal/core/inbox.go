package core

import (
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/tracing"
)

// Arrival is a copy on its way into a bolt's inbox.
type Arrival struct {
	cargo.Copy
	// Local is true if it was emitted in this process.
	Local bool
	// Sender is owed one credit, once the copy's transfer or drop has its number.
	Sender cargo.Sender
}

// inbox is a bolt task's queue. Credit bounds it.
type inbox struct {
	queue[Arrival]
	// window is the load from this process's own tasks.
	window credit.Window
	// detour, if Parts has one, leads to Push.
	detour Queue

	// The taking side has a batch of its own, under the slot's lock.
	taken []Arrival
	next  int
}

func (w *Core) newInbox() *inbox {
	q := &inbox{queue: queue[Arrival]{wake: make(chan struct{}, 1)}}
	if w.config.Parts.Queue != nil {
		q.detour = w.config.Parts.Queue(q, w.drop)
	}
	return q
}

func (q *inbox) deliver(from cargo.Sender, copies []cargo.Copy) {
	local := from == cargo.Sender(q)
	if q.detour != nil {
		for _, c := range copies {
			q.detour.Push(Arrival{c, local, from})
		}
		return
	}
	q.mu.Lock()
	for i := range copies {
		q.items = append(q.items, Arrival{copies[i], local, from})
	}
	q.mu.Unlock()
	nudge(q.wake)
}

func (q *inbox) Push(a Arrival) {
	q.add(a)
	nudge(q.wake)
}

// take returns the oldest arrival, which is good until the next take, or nil.
func (q *inbox) take() *Arrival {
	a := q.peek()
	if a != nil {
		q.next++
	}
	return a
}

func (q *inbox) peek() *Arrival {
	if q.backlog() == 0 {
		if q.taken, q.next = q.swap(q.taken), 0; len(q.taken) == 0 {
			return nil
		}
	}
	return &q.taken[q.next]
}

// backlog counts the arrivals that the taking side has in hand.
func (q *inbox) backlog() int { return len(q.taken) - q.next }

// Credit makes the inbox the Sender of local copies.
func (q *inbox) Credit(c cargo.Credit) { q.window.Release(c.Cost) }

// drop gives up a copy at its host. Its trees need no fail: the cause is a new
// assignment, on which their roots are abandoned.
func (w *Core) drop(a Arrival, reason tracing.DropReason) {
	w.recorder.Drop(a.Target, a.Emit, reason)
	a.Sender.Credit(a.Credit())
}

// sendersToDrop is the reason, which is none, for leaving queued copies alone.
// At a clean end they can only have come, after the freeze, from a process that
// was cut off. It gets no credit for them, and so drops them itself.
const sendersToDrop tracing.DropReason = ""

// closeInbox drops what is queued. The caller has called lockAll.
func (s *slot) closeInbox(reason tracing.DropReason) {
	for a := s.inbox.take(); a != nil && reason != sendersToDrop; a = s.inbox.take() {
		s.core.drop(*a, reason)
	}
	s.inbox = nil
}
