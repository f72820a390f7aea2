package engine

import (
	"os"
	"time"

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
	var size int64
	var err error
	alive := false
	w.steer(func(time.Time) {
		defer w.lockAll()()
		w.config.Network.Set(fault.Condition{Partitioned: true})
		w.recorder.Flush()
		var info os.FileInfo
		if info, err = os.Stat(w.dir.Journal(w.process)); err == nil {
			size, alive = info.Size(), true
		}
		w.stopLocked(control.End{Reason: tracing.Left})
	})
	if w.Wait(); !alive {
		return err
	}
	// What it recorded while winding down had no effect outside.
	return os.Truncate(w.dir.Journal(w.process), size)
}
