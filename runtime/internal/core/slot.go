package core

import (
	"sync"
	"sync/atomic"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/tracing"
)

// slot is a task's place in this worker, whether or not it runs here.
type slot struct {
	core      *Core
	id        int
	component *layout.Component
	// answers is set while a spout's task is here.
	answers atomic.Pointer[queue[acker.Answer]]

	mu sync.Mutex
	batch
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

// lockAll stops every task between two of its spans, with nothing in its batch, and returns the undoing.
func (w *Core) lockAll() (unlock func()) {
	unlock = w.holdAll()
	w.commitAll()
	return unlock
}

// holdAll is lockAll that leaves the batches as they are until the undoing.
func (w *Core) holdAll() (unlock func()) {
	w.arrivals.Lock()
	for _, s := range w.slots {
		s.mu.Lock()
	}
	return func() {
		for _, s := range w.slots {
			s.commitAndUnlock()
		}
		w.arrivals.Unlock()
	}
}

func (w *Core) commitAll() {
	for _, s := range w.slots {
		s.commit()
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

// startTask and stopTask are called under lockAll.
func (s *slot) startTask() {
	if s.spans == nil {
		s.spans = s.core.recorder.Batch()
	}
	if s.component.Spout {
		s.core.startSpout(s, nil)
	} else {
		s.core.startBolt(s)
	}
}

func (s *slot) stopTask(reason tracing.DropReason) {
	if s.spout != nil {
		s.spout.revoke()
	}
	if s.bolt != nil {
		s.bolt.revoke()
		s.closeInbox(reason)
	}
	s.spout, s.bolt, s.overdrawn = nil, nil, nil
}

// hear takes answers for the slot's spout, if it is running here. It needs no lock.
func (s *slot) hear(answers []acker.Answer) {
	if q := s.answers.Load(); q != nil {
		if q.add(answers...); !s.timing.Load() { // else the commit that is due takes them
			nudge(q.wake)
		}
	}
}

func (w *Core) peerOf(task int) Peer { return (*w.peers.Load())[task] }

// isLocal is for callers that hold a slot's lock.
func (w *Core) isLocal(task int) bool { return w.peerOf(task) == nil }
