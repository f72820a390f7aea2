package core

import (
	"fmt"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

const (
	firstRestartDelay = 25 * time.Millisecond
	// mostCrashes in a row, with no work done between them, end the run. It is
	// more than one poisonous message causes under the default max_attempts.
	mostCrashes = 12
)

// Abort reports, from any goroutine, a fault that a restart would not mend, and ends the run.
func (t *Task) Abort(err error) { t.abort(err) }

// Crash reports, from any goroutine, that the task's code can do no more, as when
// its child process has died. Unless on_error is stop, the task is restarted after
// a pause. worked says whether it did anything in this life, and blameless that its
// tuples are not to lose an attempt.
func (t *Task) Crash(err error, worked, blameless bool) {
	s := t.slot
	s.mu.Lock()
	bolt, spout := t.Collectors()
	current := bolt == s.bolt && spout == s.spout
	if current && worked {
		s.crashes = 0
	}
	if current {
		s.crashes++
	}
	crashes := s.crashes
	s.mu.Unlock()
	switch {
	case !current:
	case t.core.layout.OnError == layout.StopRun:
		t.abort(err)
	case crashes == mostCrashes:
		t.abort(fmt.Errorf("%w; that is %d times in a row without doing any work", err, crashes))
	case bolt != nil && blameless:
		bolt.restart(nil, err, acker.Drop)
	case bolt != nil:
		bolt.restart(nil, err, acker.Fail)
	default:
		spout.restart(err)
	}
}
