package engine

import (
	"sync"

	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/tracing"
)

// Arrival is a copy on its way into a bolt's inbox.
type Arrival struct {
	link.Copy
	// Local is true if it was emitted in this process.
	Local bool
	// Sender is owed one credit, once the copy's transfer or drop is recorded.
	Sender Creditor
}

// Creditor is whoever sent a copy.
type Creditor interface {
	Credit(*link.Copy)
}

// inbox is a bolt task's queue. Credit bounds it, so pushing never blocks.
type inbox struct {
	// window is the load from this process's own tasks.
	window credit.Window
	wake   chan struct{}
	// entrance leads to Push.
	entrance Queue

	mu      sync.Mutex
	arrived []Arrival

	// The taking side has a batch of its own, under the slot's lock.
	batch []Arrival
	next  int
}

func (w *Worker) newInbox() *inbox {
	q := &inbox{wake: make(chan struct{}, 1)}
	if q.entrance = q; w.config.Parts.Queue != nil {
		q.entrance = w.config.Parts.Queue(q, w.drop)
	}
	return q
}

// Push leaves it to the caller to wake the task.
func (q *inbox) Push(a Arrival) {
	q.mu.Lock()
	q.arrived = append(q.arrived, a)
	q.mu.Unlock()
}

// take returns the oldest arrival, which is good until the next take, or nil.
func (q *inbox) take() *Arrival {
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

// Credit makes the inbox the Creditor of local copies.
func (q *inbox) Credit(c *link.Copy) { q.window.Release(c.Cost()) }

// drop gives up a copy at its host. Its trees need no fail: the cause is a new
// assignment, on which their roots are abandoned.
func (w *Worker) drop(a Arrival, reason tracing.DropReason) {
	w.recorder.Drop(a.Target, a.Emit, reason)
	a.Sender.Credit(&a.Copy)
}

// sendersToDrop is the reason, which is none, for leaving queued copies alone.
// At a clean end they can only have come, after the freeze, from a process that
// was cut off. It gets no credit for them, and so drops them itself.
const sendersToDrop tracing.DropReason = ""

// closeInbox drops what is queued. The caller has called lockAll.
func (w *Worker) closeInbox(s *slot, reason tracing.DropReason) {
	for a := s.inbox.take(); a != nil && reason != sendersToDrop; a = s.inbox.take() {
		w.drop(*a, reason)
	}
	s.inbox = nil
}
