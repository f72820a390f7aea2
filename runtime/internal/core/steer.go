package core

import (
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/tracing"
)

// Adopt starts and stops tasks, so that those without a peer run here. announce is called
// after all that was done under the assignment before, and ahead of all under this one.
func (w *Core) Adopt(peers []Peer, announce func()) {
	defer w.lockAll()()
	if local := w.config.Parts.Local; local != nil {
		for task, peer := range peers {
			if peer != nil && local(task, w.slots[task].task() != nil) {
				peers[task] = nil
			}
		}
	}
	w.peers.Store(&peers)
	announce()
	for _, s := range w.slots[1:] {
		switch {
		case !w.isLocal(s.id):
			s.stopTask(tracing.DropMoved)
		case s.task() == nil:
			s.startTask()
		case s.spout != nil:
			// Any tree may have lost a tuple with a task that moved, here or under
			// an assignment that this process never saw.
			s.spout.abandon()
		}
	}
}

// Suspend halts the tasks for want of a quorum, or lets them go on.
func (w *Core) Suspend(suspended bool) {
	defer w.lockAll()()
	w.suspended = suspended
	w.haltOrResume()
}

// Drain has the spouts take no new messages.
func (w *Core) Drain() {
	defer w.lockAll()()
	w.draining = true
	for _, s := range w.slots {
		if s.spout != nil {
			s.spout.deactivate()
		}
	}
}

// Activity says how near the tasks are to the end. It is to be called at each tick, since it also times their calls.
func (w *Core) Activity() control.Activity {
	defer w.lockAll()()
	w.timeCalls()
	return w.activity()
}

// Freeze halts the tasks unless they are busy.
func (w *Core) Freeze() control.Activity {
	defer w.lockAll()()
	activity := w.activity()
	w.frozen = activity != control.Busy
	w.haltOrResume()
	return activity
}

// Thaw undoes Freeze.
func (w *Core) Thaw() {
	defer w.lockAll()()
	w.frozen = false
	w.haltOrResume()
}

// Stop ends all tasks for good.
func (w *Core) Stop(reason tracing.StopReason) {
	defer w.lockAll()()
	if reason == tracing.Aborted {
		w.reportStuck()
	}
	w.stop(reason)
}

func (w *Core) stop(reason tracing.StopReason) {
	w.stopped = true
	w.runEnded.Store(reason != tracing.Left)
	drop := tracing.DropStopped
	if reason == tracing.Finished || reason == tracing.Drained {
		drop = sendersToDrop
	}
	for _, s := range w.slots {
		s.stopTask(drop)
	}
}

// Stopped reports whether Stop or Kill was called.
func (w *Core) Stopped() bool {
	w.arrivals.RLock()
	defer w.arrivals.RUnlock()
	return w.stopped
}

func (w *Core) activity() control.Activity {
	if w.suspended && w.peers.Load() != nil || !w.host.Confirmed() || w.atAckMark() {
		return control.Busy
	}
	activity, now := control.Exhausted, w.recorder.Now()
	for _, s := range w.slots {
		if s.spout != nil {
			activity = min(activity, s.spout.activity())
		}
		if s.bolt != nil && !s.bolt.idle(now) {
			return control.Busy
		}
	}
	return activity
}

func (w *Core) haltOrResume() {
	switch halted := w.frozen || w.suspended; {
	case halted && w.resumed == nil:
		w.resumed = make(chan struct{})
	case !halted && w.resumed != nil:
		close(w.resumed)
		w.resumed = nil
	}
}
