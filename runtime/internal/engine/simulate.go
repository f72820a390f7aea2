package engine

import (
	"time"

	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/tracing"
)

// These stand in for signals, for workers that share a process. Both need Config.Network.

// Pause stops every task at its next step, until resume is called. The caller
// partitions the network meanwhile.
func (w *Worker) Pause() (resume func()) {
	w.steering.Lock()
	unlock := w.lockAll()
	return func() {
		unlock()
		w.steering.Unlock()
	}
}

// Kill leaves behind what a crash would: peers that hear no more, and a journal
// that ends here, with no stop. It returns once the worker's goroutines have.
func (w *Worker) Kill() error {
	var tip journal.Position
	var err error
	alive := false
	w.steer(func(time.Time) {
		defer w.lockAll()()
		w.config.Network.Set(fault.Condition{Partitioned: true})
		w.killed.Store(true)
		w.recorder.Flush()
		tip, err = journal.Tip(w.dir.Journal(w.process))
		alive = err == nil
		w.stopLocked(control.End{Reason: tracing.Left})
	})
	if w.Wait(); !alive {
		return err
	}
	// What it recorded while winding down had no effect outside.
	return journal.Cut(w.dir.Journal(w.process), tip)
}
