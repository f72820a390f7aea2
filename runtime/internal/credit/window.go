// Package credit bounds what one process has sent to one task and that task has
// not yet taken.
//
// A sender pays first and waits afterwards, once it holds no lock. So a window
// can be overdrawn by one batch for each task that sends.
package credit

import (
	"context"
	"sync"
	"sync/atomic"
)

const (
	// Size is the load above which senders wait. They go on at half of it, so
	// that they run in bursts and not one copy at a time.
	Size = 512
	// CycleLimit is the load at which a cycle, whose closing edge never waits, is
	// taken to be growing without bound.
	CycleLimit = 1 << 18
)

// Cost is the load of a copy of about size bytes.
func Cost(size int) int64 { return 1 + int64(size)/1024 }

// Window is the load on one task. The zero Window is empty.
type Window struct {
	load atomic.Int64

	mu       sync.Mutex
	relieved chan struct{} // nil if nobody waits
}

// Charge adds to the load, and returns the new load.
func (w *Window) Charge(cost int64) int64 { return w.load.Add(cost) }

// Load returns the load.
func (w *Window) Load() int64 { return w.load.Load() }

// Release takes back an earlier charge.
func (w *Window) Release(cost int64) {
	if load := w.load.Add(-cost); load > Size/2 || load+cost <= Size/2 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.relieved != nil {
		close(w.relieved)
		w.relieved = nil
	}
}

// Wait returns once the load has been down to half of Size, or ctx ends.
func (w *Window) Wait(ctx context.Context) {
	w.mu.Lock()
	if w.load.Load() <= Size/2 {
		w.mu.Unlock()
		return
	}
	if w.relieved == nil {
		w.relieved = make(chan struct{})
	}
	relieved := w.relieved
	w.mu.Unlock()
	select {
	case <-relieved:
	case <-ctx.Done():
	}
}
