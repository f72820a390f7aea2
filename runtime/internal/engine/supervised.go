package engine

import (
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/tracing"
)

// News receives a value when the worker has adopted an assignment or reached its ack mark.
func (w *Worker) News() <-chan struct{} { return w.news }

func (w *Worker) sendNews() {
	select {
	case w.news <- struct{}{}:
	default:
	}
}

// SetAckMark is [core.Core.SetAckMark].
func (w *Worker) SetAckMark(acks int64) { w.core.SetAckMark(acks) }

// The rest stands in for signals, for workers that share a process. The caller sees to the network.

// Pause is [core.Core.Pause], and silences the recorder as a signal would.
func (w *Worker) Pause(paused bool) {
	w.recorder.HoldMarks(paused)
	w.core.Pause(paused)
}

// Kill leaves behind what a crash would: components that get no further call, and a journal that
// ends here, with no stop. cutOff is called as the worker dies. What Kill returns waits for the rest.
func (w *Worker) Kill(cutOff func()) (wait func() error) {
	w.recorder.HoldMarks(true)
	defer w.core.Pause(false)
	w.steering.Lock()
	defer w.steering.Unlock()
	if w.core.Stopped() { // it has recorded its last work, so it may as well finish
		cutOff()
		return func() error { return nil }
	}
	var tip journal.Position
	var err error
	w.core.Kill(func() {
		cutOff()
		w.recorder.Flush()
		tip, err = journal.Tip(w.dir.Journal(w.process))
	})
	w.stopping <- control.End{Reason: tracing.Left}
	return func() error {
		if w.Wait(); err != nil {
			return err
		}
		return journal.Cut(w.dir.Journal(w.process), tip) // what it recorded while winding down had no effect outside
	}
}

// Killed reports whether Kill ended the worker.
func (w *Worker) Killed() bool { return w.core.Killed() }
