package tracing

import (
	"sync"
	"time"
)

// quietTime is how long a process records nothing before it records a mark.
const quietTime = 500 * time.Millisecond

// marker lets a live verifier tell a quiet process from one whose spans are late.
type marker struct {
	// mu is taken before the pen's turn.
	mu          sync.Mutex
	timer       *time.Timer
	held, ended bool
	// begun is set by the first mark, which a busy process records too, to show that it would.
	begun bool
	series
	flushing sync.WaitGroup
}

// HoldMarks stops or resumes the marks. It is for tests that play a paused or dead process.
func (r *Recorder) HoldMarks(held bool) {
	r.marks.mu.Lock()
	defer r.marks.mu.Unlock()
	r.marks.held = held
}

func (r *Recorder) beginMarks() {
	r.marks.mu.Lock()
	defer r.marks.mu.Unlock()
	r.marks.timer = time.AfterFunc(quietTime, r.wake)
}

func (r *Recorder) wake() {
	wait, marked := r.markIfQuiet()
	if marked {
		defer r.marks.flushing.Done()
		if r.writeOut(); r.provider != nil {
			r.provider.flush()
		}
	}
	r.marks.mu.Lock()
	defer r.marks.mu.Unlock()
	if !r.marks.ended {
		r.marks.timer.Reset(wait) // only now, so that a stuck exporter gathers no callers
	}
}

func (r *Recorder) markIfQuiet() (wait time.Duration, marked bool) {
	m := &r.marks
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.held || m.ended {
		return quietTime, false
	}
	if quiet := time.Duration(r.clock() - r.latest()); quiet < quietTime && m.begun {
		return quietTime - max(quiet, 0), false
	}
	m.add(r.pen, variant{op: opMark})
	m.begun = true
	m.flushing.Add(1)
	return quietTime, true
}

// latest returns the latest time of a span that has its number.
func (r *Recorder) latest() int64 {
	if j := r.journal; j != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		return j.latest
	}
	r.turn.Lock()
	defer r.turn.Unlock()
	return r.sentAt
}

// end returns once no mark is on its way, and none will be.
func (m *marker) end() {
	m.mu.Lock()
	if m.ended = true; m.timer != nil {
		m.timer.Stop()
	}
	m.mu.Unlock()
	m.flushing.Wait()
}
