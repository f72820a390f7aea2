package link

import (
	"math"
	"sync"
	"time"
)

// Silence proves little on a machine that is starved of CPU. So the silence that
// counts grows with how late this process and its peers have lately been.
const (
	leastPatience = 750 * time.Millisecond
	lagFactor     = 4
	// mostLag keeps one long pause from blinding a process for long.
	mostLag     = 5 * time.Second
	lagHalfLife = 5 * time.Second
)

// lag is the worst lateness of a sign of life, which fades with time.
type lag struct {
	mu    sync.Mutex
	worst time.Duration
	at    int64
}

// note takes a lateness, and returns the lag.
func (l *lag) note(late time.Duration, now int64) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	faded := time.Duration(float64(l.worst) * math.Exp2(float64(l.at-now)/float64(lagHalfLife)))
	if late <= faded {
		return faded
	}
	l.worst, l.at = min(late, mostLag), now
	return l.worst
}

// Patience is how long a live peer may be silent: a second, on a quiet machine.
func (m *Mesh) Patience() time.Duration {
	h := &m.health
	now, late := h.now(), time.Duration(0)
	if pulse := h.lastPulse.Load(); pulse > 0 { // on waking, this may be asked before the next pulse
		late = time.Duration(now-pulse) - heartbeatInterval
	}
	return time.Duration(h.beat.Load()) + leastPatience + lagFactor*h.lag.note(late, now)
}

// InTouch reports whether the link to a process speaks for its being alive. The
// system ends a dead process's connections, so that needs no patience.
func (m *Mesh) InTouch(process string) bool {
	p := m.Peer(process)
	return !p.severed.Load() && p.silence() < m.Patience()
}

// CutOff reports whether the link to a process has ended, and stayed down for longer than a live one's would.
func (m *Mesh) CutOff(process string) bool {
	p := m.Peer(process)
	return p.severed.Load() && p.silence() > m.Patience()
}

func (p *Peer) silence() time.Duration {
	return time.Duration(p.mesh.health.now() - p.lastHeard.Load())
}

// Trouble says what is wrong with the link to a process, or is empty.
func (m *Mesh) Trouble(process string) string {
	p := m.Peer(process)
	p.mu.Lock()
	connected := p.session != nil
	p.mu.Unlock()
	switch silence := p.silence(); {
	case !connected:
		return "down"
	case silence > time.Duration(m.health.beat.Load())+leastPatience:
		return "silent for " + silence.Round(time.Second).String()
	}
	return ""
}
