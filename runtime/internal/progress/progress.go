// Package progress words the line that shows how a run is getting on.
package progress

import (
	"fmt"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/stall"
)

const (
	// LookInterval is how often a Meter is to be given the status.
	LookInterval = 250 * time.Millisecond
	// LogInterval is how often the line is shown where it cannot be rewritten.
	LogInterval = 5 * time.Second
	stallTime   = 2 * time.Second
)

// Meter follows a run's status.
type Meter struct {
	dir               rundir.Dir
	began, moved, now time.Time
	status            engine.Status
}

// NewMeter returns a meter that counts from now.
func NewMeter(dir rundir.Dir, now time.Time) *Meter {
	return &Meter{dir: dir, began: now, moved: now, now: now}
}

// Look takes the latest status. While messages are in flight only an ack is
// progress: emits and replays can go on for ever behind a bolt that never answers.
func (m *Meter) Look(status engine.Status, now time.Time) {
	if status.Acked != m.status.Acked || m.status.InFlight == 0 && status.Progress != m.status.Progress {
		m.moved = now
	}
	m.status, m.now = status, now
}

// Elapsed is the time since the meter was made.
func (m *Meter) Elapsed() time.Duration { return time.Since(m.began) }

// Line describes the workers that who names.
func (m *Meter) Line(who string) string {
	line := m.Head(who, m.Counts())
	if why := m.Why(); why != "" {
		line += "; " + why
	}
	return line
}

// Head is a line with these counts, and without the [Meter.Why].
func (m *Meter) Head(who, counts string) string {
	line := fmt.Sprintf("%.0fs, %s: %s, %s on disk", m.now.Sub(m.began).Seconds(), who, counts, m.dir.Size())
	if errors := m.status.Errors; errors == 1 {
		line += ", 1 task error in the logs"
	} else if errors > 1 {
		line += fmt.Sprintf(", %d task errors in the logs", errors)
	}
	return line
}

// Counts says what was done.
func (m *Meter) Counts() string {
	p := m.status.Progress
	text := fmt.Sprintf("%d emitted, %d delivered, %d acked", p.Emitted, p.Transferred, p.Acked)
	if p.Replayed > 0 {
		text += fmt.Sprintf(", %d replayed", p.Replayed)
	}
	return text
}

// Why says what a run waits for, if it has stalled.
func (m *Meter) Why() string {
	switch why := stall.Explain(m.status.Waits); {
	case m.now.Sub(m.moved) < stallTime || why == "":
		return ""
	case m.status.Draining:
		return "the drain waits: " + why
	default:
		return "stalled: " + why
	}
}
