package engine

import (
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/tracing"
)

// News receives a value when the worker has adopted an assignment or reached its ack mark.
func (w *Worker) News() <-chan struct{} { return w.news }

// SetAckMark has the worker send news once its spouts have so many acks, or never for 0. Until
// the mark is moved they then take no new messages, and the run cannot end, so that a fault which is due strikes there.
func (w *Worker) SetAckMark(acks int64) {
	if w.ackMark.Store(acks); w.atAckMark() {
		nudge(w.news)
	}
	for _, s := range w.slots {
		s.mu.Lock()
		if s.spout != nil {
			nudge(s.spout.wake)
		}
		s.mu.Unlock()
	}
}

func (w *Worker) atAckMark() bool {
	mark := w.ackMark.Load()
	return mark > 0 && w.acked.Load() >= mark
}

func (w *Worker) countAck() {
	if w.acked.Add(1) == w.ackMark.Load() {
		nudge(w.news)
	}
}

// The rest stands in for signals, for workers that share a process. The caller sees to the network.

// Pause has no call of a component begin, and no emit or answer return, until it is undone.
func (w *Worker) Pause(paused bool) {
	if paused && !w.killed.Load() {
		w.pause.Shut()
	} else {
		w.pause.Open()
	}
}

// mayCall waits out a pause, and is false once the worker was killed. The caller holds no lock.
func (w *Worker) mayCall() bool {
	w.pause.Pass()
	return !w.killed.Load()
}

// Kill leaves behind what a crash would: components that get no further call, and a journal that
// ends here, with no stop. cutOff is called as the worker dies. What Kill returns waits for the rest.
func (w *Worker) Kill(cutOff func()) (wait func() error) {
	defer w.pause.Open()
	w.steering.Lock()
	defer w.steering.Unlock()
	defer w.lockAll()()
	if cutOff(); w.stopped { // it has recorded its last work, so it may as well finish
		return func() error { return nil }
	}
	w.killed.Store(true)
	defer w.crash.declare() // only past the tip, or the journal would have the errors of clients that close
	w.recorder.Flush()
	tip, err := journal.Tip(w.dir.Journal(w.process))
	w.stopLocked(control.End{Reason: tracing.Left})
	return func() error {
		if w.Wait(); err != nil {
			return err
		}
		return journal.Cut(w.dir.Journal(w.process), tip) // what it recorded while winding down had no effect outside
	}
}

// Killed reports whether Kill ended the worker.
func (w *Worker) Killed() bool { return w.killed.Load() }
