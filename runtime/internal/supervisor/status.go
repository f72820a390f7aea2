package supervisor

import (
	"time"

	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/stall"
)

// muteTime is how long a worker may not report before its last report is stale.
const muteTime = 2 * time.Second

// status merges the workers' reports with what only the launcher knows.
func (s *supervisor) status() (sum engine.Status) {
	absent := func(format string, args ...any) {
		sum.Waits = append(sum.Waits, stall.Because(stall.Absent, format, args...))
	}
	for _, c := range s.children {
		switch mute := time.Since(c.heard); {
		case c.exited:
		case c.suffers(fault.Pause):
			absent("%s is paused", c.name)
		case !c.joined():
			absent("waiting for %s to start", c.name)
		case c.last.End != nil:
			absent("waiting for %s to exit", c.name)
		case mute > muteTime:
			absent("%s has not reported for %s", c.name, mute.Round(time.Second))
		default:
			sum.Add(c.last.Status)
			continue
		}
		sum.Progress.Add(c.last.Status.Progress)
	}
	if len(s.alive()) == 0 {
		absent("waiting for a fault to start a worker")
	}
	sum.Draining = sum.Draining || s.draining
	return sum
}
