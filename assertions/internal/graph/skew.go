package graph

import (
	"maps"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

const (
	// Rounding covers times that were recorded in milliseconds.
	Rounding = time.Millisecond
	// Clocks drift apart by at most one part in driftRatio, which is what NTP allows.
	driftRatio = 2000
)

type hop struct{ from, to *evidence.Process }

// Skew is what transfers show of the processes' clocks: each follows its emit.
type Skew struct {
	// least is the least transfer − emit on each hop.
	least map[hop]time.Duration
	slack time.Duration
	// shown is, for each process, how far a transfer to or from it precedes its emit.
	shown  map[*evidence.Process]time.Duration
	bounds map[*evidence.Process]map[*evidence.Process]time.Duration
}

// leastHops adds this window's transfers to those of the earlier ones.
func (g *Graph) leastHops() map[hop]time.Duration {
	g.progress.findHops.Do(func() {
		hops := map[hop]time.Duration{}
		maps.Copy(hops, g.past.hops)
		// known spares most looks at the map.
		type way struct {
			to    *evidence.Process
			least time.Duration
		}
		known := make([]way, g.Channels)
		for c := range g.Whole().Copies() {
			if c.Transfer == None {
				continue
			}
			emit, leg := g.EmitOf(c).Span, g.LegOf(c)
			h, w := hop{leg.Route.Process, g.Shape(c.Transfer).Process}, &known[leg.Channel]
			if took, timed := g.Between(emit, c.Transfer); timed && h.from != h.to && (w.to != h.to || took < w.least) {
				if least, seen := hops[h]; !seen || took < least {
					hops[h] = took
				}
				*w = way{h.to, took}
			}
		}
		g.progress.hops = hops
	})
	return g.progress.hops
}

// ReadSkew is for one goroutine's use.
func (g *Graph) ReadSkew() *Skew {
	s := &Skew{
		least: g.leastHops(), slack: Rounding + g.longestLife()/driftRatio,
		shown: map[*evidence.Process]time.Duration{}, bounds: map[*evidence.Process]map[*evidence.Process]time.Duration{},
	}
	for h, least := range s.least {
		s.shown[h.from], s.shown[h.to] = max(s.shown[h.from], -least), max(s.shown[h.to], -least)
	}
	return s
}

func (g *Graph) longestLife() (longest time.Duration) {
	for _, p := range g.Processes {
		if p.Start != None && g.End(p.Start) != evidence.NoTime {
			longest = max(longest, time.Duration(p.Reached-g.End(p.Start)))
		}
	}
	for i := range g.Len() {
		if start := g.Shape(i).Process.Start; start != None {
			if age, timed := g.Between(start, i); timed {
				longest = max(longest, age)
			}
		}
	}
	return longest
}

// Shown returns how far the clocks around two processes are seen to differ.
func (s *Skew) Shown(a, b *evidence.Process) time.Duration { return max(s.shown[a], s.shown[b]) }

// AtMostAhead bounds how far the clock of to is ahead of that of from, if copies went that way.
func (s *Skew) AtMostAhead(to, from *evidence.Process) (_ time.Duration, bounded bool) {
	bounds, known := s.bounds[from]
	if !known {
		bounds = s.shortestFrom(from)
		s.bounds[from] = bounds
	}
	bound, bounded := bounds[to]
	return bound, bounded
}

// shortestFrom is Bellman-Ford. It returns nil if no steady offsets fit the times, as when a clock was set.
func (s *Skew) shortestFrom(from *evidence.Process) map[*evidence.Process]time.Duration {
	bounds := map[*evidence.Process]time.Duration{from: 0}
	for range len(s.shown) + 1 {
		before := maps.Clone(bounds)
		for h, least := range s.least {
			if near, reached := before[h.from]; reached {
				if far, known := bounds[h.to]; !known || near+least+s.slack < far {
					bounds[h.to] = near + least + s.slack
				}
			}
		}
		if maps.Equal(before, bounds) {
			return bounds
		}
	}
	return nil
}
