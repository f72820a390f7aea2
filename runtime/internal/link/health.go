package link

import (
	"sync/atomic"
	"time"
)

const (
	heartbeatInterval = 100 * time.Millisecond
	// A longer silence than outageSilence is an outage, and one of deadSilence
	// ends the connection, which may be half open.
	outageSilence = 500 * time.Millisecond
	deadSilence   = 5 * time.Second
	redialDelay   = 50 * time.Millisecond
	handshakeTime = 3 * time.Second
	farewellTime  = time.Second
)

// Weather says whether a stretch of time was free of outages.
type Weather int

// The kinds of weather.
const (
	// Unsure means that some process has not been heard from since. Ask again.
	Unsure Weather = iota
	Calm
	Outage
)

// health keeps times as durations since origin, on the monotonic clock.
type health struct {
	origin     time.Time
	lastOutage atomic.Int64
	lastPulse  atomic.Int64
}

func (h *health) start() {
	h.origin = time.Now()
	h.lastOutage.Store(-1 << 62)
}

func (h *health) now() int64 { return int64(time.Since(h.origin)) }

// heard moves a process's last sign of life to now.
func (h *health) heard(last *atomic.Int64, matters bool) {
	now := h.now()
	if matters && now-last.Load() > int64(outageSilence) {
		h.lastOutage.Store(now)
	}
	last.Store(now)
}

// Pulse is this process's own sign of life, to be given several times in each
// outageSilence. A process that was paused has had an outage too.
func (m *Mesh) Pulse() { m.health.heard(&m.health.lastPulse, true) }

// NoteOutage records an outage that the links cannot see.
func (m *Mesh) NoteOutage() { m.health.lastOutage.Store(m.health.now()) }

// Weather judges the stretch that began and ended so long ago.
func (m *Mesh) Weather(began, ended time.Duration) Weather {
	now := m.health.now()
	heardSince := m.health.lastPulse.Load() >= now-int64(ended)
	m.eachPeer(func(p *Peer) {
		heardSince = heardSince && (!p.assigned.Load() || p.lastHeard.Load() >= now-int64(ended))
	})
	switch {
	case m.health.lastOutage.Load() >= now-int64(began):
		return Outage
	case heardSince:
		return Calm
	}
	return Unsure
}
