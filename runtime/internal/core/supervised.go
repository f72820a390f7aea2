package core

import (
	"context"
	"sync"

	"github.com/stormproof/stormproof/tracing"
)

// SetAckMark has the Host told once the spouts have so many acks, or never for 0. Until the mark is
// moved they then take no new messages, and the run cannot end, so that a fault which is due strikes there.
func (w *Core) SetAckMark(acks int64) {
	if w.ackMark.Store(acks); w.atAckMark() {
		w.host.AckMarkReached()
	}
	for _, s := range w.slots {
		s.mu.Lock()
		if s.spout != nil {
			nudge(s.spout.wake)
		}
		s.mu.Unlock()
	}
}

func (w *Core) atAckMark() bool {
	mark := w.ackMark.Load()
	return mark > 0 && w.acked.Load() >= mark
}

func (w *Core) countAck() {
	if w.acked.Add(1) == w.ackMark.Load() {
		w.host.AckMarkReached()
	}
}

// The rest stands in for signals, for workers that share a process. The caller sees to the network.

// Pause has no call of a component begin, and no emit or answer return, until it is undone.
func (w *Core) Pause(paused bool) {
	if paused && !w.killed.Load() {
		w.pause.Shut()
	} else {
		w.pause.Open()
	}
}

// Pass waits out a pause. The caller holds no lock.
func (w *Core) Pass() { w.pause.Pass() }

// mayCall is Pass, and is false once the worker was killed.
func (w *Core) mayCall() bool {
	w.pause.Pass()
	return !w.killed.Load()
}

// Alive waits out a pause, and is false once the worker was killed.
func (t *Task) Alive() bool { return t.core.mayCall() }

// Kill is Stop after which components get no further call. cut is called at the moment of death, when
// the batches have their numbers and no effect yet. A call that goes on may count on FlushSpans.
func (w *Core) Kill(cut func()) {
	defer w.holdAll()()
	w.killed.Store(true)
	for _, s := range w.slots {
		if s.spans != nil {
			s.spans.Commit()
		}
	}
	cut()
	w.commitAll()
	w.stop(tracing.Left)
	w.crash.declare() // only past the cut, or the journal would have the errors of clients that close
}

// Killed reports whether Kill was called.
func (w *Core) Killed() bool { return w.killed.Load() }

// AfterKill calls release once Kill has ended the worker.
func (t *Task) AfterKill(release func()) (stop func()) {
	forget := context.AfterFunc(t.core.crash.context(), release)
	return func() { forget() }
}

// crashNotice is a context that ends at a kill. The zero value is ready.
type crashNotice struct {
	once   sync.Once
	ctx    context.Context
	cancel context.CancelFunc
}

func (c *crashNotice) context() context.Context {
	c.once.Do(func() { c.ctx, c.cancel = context.WithCancel(context.Background()) })
	return c.ctx
}

func (c *crashNotice) declare() {
	c.context()
	c.cancel()
}
