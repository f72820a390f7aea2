package link

import (
	"sync/atomic"
	"time"
)

const (
	// A process sends at most heartbeatsAtOnce heartbeats in each heartbeatInterval, or
	// the idle links of a few dozen workers would fill a core.
	heartbeatInterval = 250 * time.Millisecond
	heartbeatsAtOnce  = 10
	// A sign of life that is later than outageDelay marks an outage.
	outageDelay = 250 * time.Millisecond
	// A connection, which may be half open, and a handshake get so long on top of [Mesh.Patience].
	halfOpenTime  = 4 * time.Second
	handshakeTime = 2 * time.Second
	redialDelay   = 50 * time.Millisecond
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
	beat       atomic.Int64 // the time between a link's heartbeats
	lag        lag
}

func (h *health) start() {
	h.origin = time.Now()
	h.lastOutage.Store(-1 << 62)
	h.pace(0)
}

func (h *health) pace(peers int) {
	h.beat.Store(int64(max(heartbeatInterval, heartbeatInterval*time.Duration(peers)/heartbeatsAtOnce)))
}

// untilBeat has all links beat together, so that the process wakes once for them.
func (h *health) untilBeat() time.Duration {
	beat := h.beat.Load()
	return time.Duration(beat - h.now()%beat)
}

func (h *health) now() int64 { return int64(time.Since(h.origin)) }

// heard moves a process's last sign of life to now. It was due after interval.
func (h *health) heard(last *atomic.Int64, interval time.Duration, matters bool) {
	now := h.now()
	if late := time.Duration(now-last.Load()) - interval; late > 0 {
		h.lag.note(late, now)
		if matters && late > outageDelay {
			h.lastOutage.Store(now)
		}
	}
	last.Store(now)
}

// Pulse is this process's own sign of life, to be given in each heartbeatInterval.
// A process that was paused has had an outage too.
func (m *Mesh) Pulse() { m.health.heard(&m.health.lastPulse, heartbeatInterval, true) }

// UntilPulse is the longest wait for the next Pulse. It ends with the links' heartbeats, so that the process wakes once.
func (m *Mesh) UntilPulse() time.Duration {
	return heartbeatInterval - time.Duration(m.health.now())%heartbeatInterval
}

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
