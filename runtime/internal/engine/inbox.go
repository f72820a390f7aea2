package engine

import (
	"sync"

	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/tracing"
)

// arrival is a copy that waits for its bolt.
type arrival struct {
	link.Copy
	from *link.Session // nil if it was emitted in this process
}

// inbox is a bolt task's queue. Credit bounds it, so pushing never blocks.
type inbox struct {
	// window is the load from this process's own tasks.
	window credit.Window
	wake   chan struct{}

	mu      sync.Mutex
	arrived []arrival

	// The taking side has a batch of its own, under the slot's lock.
	batch []arrival
	next  int
}

func (q *inbox) push(a arrival) {
	q.mu.Lock()
	q.arrived = append(q.arrived, a)
	first := len(q.arrived) == 1
	q.mu.Unlock()
	if first {
		nudge(q.wake)
	}
}

// take returns the oldest arrival, which is good until the next take, or nil.
func (q *inbox) take() *arrival {
	if q.next == len(q.batch) {
		clear(q.batch)
		q.mu.Lock()
		q.batch, q.arrived, q.next = q.arrived, q.batch[:0], 0
		q.mu.Unlock()
		if len(q.batch) == 0 {
			return nil
		}
	}
	q.next++
	return &q.batch[q.next-1]
}

func (q *inbox) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.next == len(q.batch) && len(q.arrived) == 0
}

// credit pays the sender back, once a's transfer or drop is recorded.
func (q *inbox) credit(a *arrival) {
	if a.from != nil {
		a.from.Credit(&a.Copy)
	} else {
		q.window.Release(a.Cost())
	}
}

// sendersToDrop is the reason, which is none, for leaving queued copies alone.
// At a clean end they can only have come, after the freeze, from a process that
// was cut off. It gets no credit for them, and so drops them itself.
const sendersToDrop tracing.DropReason = ""

// closeInbox drops what is queued. The caller has called lockAll.
func (w *Worker) closeInbox(s *slot, reason tracing.DropReason) {
	for a := s.inbox.take(); a != nil && reason != sendersToDrop; a = s.inbox.take() {
		w.recorder.Drop(s.id, a.Emit, reason)
		s.inbox.credit(a)
	}
	s.inbox = nil
}
