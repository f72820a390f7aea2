package engine

import (
	"sync"

	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/link"
)

// slot is a task's place in this worker, whether or not it runs here.
type slot struct {
	id        int
	component *layout.Component

	mu       sync.Mutex
	spout    *SpoutCollector
	bolt     *Collector
	progress Progress
	// crashes counts the lives of the task that ended in a row, through Task.Crash, without doing any work.
	crashes int
	// kept is that of the task's latest spout here, or nil.
	kept chan struct{}
	// inbox is set while a bolt's task is here. It changes only under lockAll.
	inbox *inbox
}

// routes is an assignment, ready for use.
type routes struct {
	assignment *control.Assignment
	peers      []*link.Peer // by task id; nil for a task of this process
}

// Progress counts what a worker's tasks have done.
type Progress struct {
	Emitted, Transferred int64
	Acked, Replayed      int64
	Errors               int64
}

// Progress returns the counts so far.
func (w *Worker) Progress() (sum Progress) {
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

// lockAll stops every task between two of its spans, and returns the undoing.
func (w *Worker) lockAll() (unlock func()) {
	w.arrivals.Lock()
	for _, s := range w.slots {
		s.mu.Lock()
	}
	return func() {
		for _, s := range w.slots {
			s.mu.Unlock()
		}
		w.arrivals.Unlock()
	}
}

// task returns the life of the task that runs here now, or nil.
func (s *slot) task() *Task {
	switch {
	case s.spout != nil:
		return s.spout.task
	case s.bolt != nil:
		return s.bolt.task
	}
	return nil
}

// isLocal is for callers that hold a slot's lock.
func (w *Worker) isLocal(task int) bool { return w.routes.Load().peers[task] == nil }

// nudge wakes whoever waits on a channel of capacity 1.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
