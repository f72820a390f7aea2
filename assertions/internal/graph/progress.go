package graph

import (
	"slices"
	"sync"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// leastMargin is how far clocks may differ without any sign, in a run that is judged as it goes on.
const leastMargin = 500 * time.Millisecond

// progress is how far in time the evidence is whole.
type progress struct {
	// live is set if more spans may come.
	live bool

	findHops, findCut sync.Once
	hops              map[hop]time.Duration
	margin            time.Duration
	cut               int64
	slowest           *evidence.Process
	// sound is set if the run's past can be judged before its end, and reached is the time that every running process has.
	sound, marked bool
	reached       int64

	// newestOn has the newest emit that arrived on each channel, and newestAt the transfer of that to each task.
	findNewest sync.Once
	newestOn   []int32
	newestAt   map[int64]int32
}

func (g *Graph) measure() *progress {
	p := &g.progress
	p.findCut.Do(func() {
		p.marked = g.Marked()
		if !p.live && !p.marked {
			return
		}
		// The quickest copy between two processes bounds how far their clocks differ.
		var shown time.Duration
		for h, least := range g.leastHops() {
			if !h.from.Over() && !h.to.Over() {
				shown = max(shown, least.Abs())
			}
		}
		p.margin, p.sound = max(leastMargin, g.past.MaxSkew)+shown, g.SoundSoFar()
		if p.cut, p.slowest = g.Cut(p.margin); p.slowest != nil {
			p.reached = p.slowest.Reached
		}
	})
	return p
}

// ProvedUntil returns the time up to which all spans are here with their causes, or 0, and the process that holds it back, or nil.
func (g *Graph) ProvedUntil() (int64, *evidence.Process) {
	p := g.measure()
	return p.cut, p.slowest
}

// SoundUntilNow reports whether spans that were judged with all their causes prove as much as on complete evidence.
func (g *Graph) SoundUntilNow() bool { return g.measure().sound && !g.Blurred() }

// Ripe reports whether all that came before a span is here, although the evidence is not complete. It takes None.
func (g *Graph) Ripe(span int32) bool {
	return span != None && g.SoundUntilNow() && g.End(span) <= g.measure().cut && g.Shape(span).Process.Reaches(span)
}

// Outlived reports whether a process that crashed had by then recorded all that could have led to a span. It takes None.
func (g *Graph) Outlived(process *evidence.Process, span int32) bool {
	p := g.measure()
	return p.marked && span != None && g.End(span) <= process.Reached-int64(p.margin)
}

// Lingered reports whether every process has gone on for so long since a span that nothing more of it is awaited.
func (g *Graph) Lingered(span int32) bool {
	patience := g.past.Patience
	if g.Topology != nil && patience > 0 {
		patience = max(patience, 2*g.Topology.Timeout())
	}
	return g.End(span) <= g.measure().reached-int64(patience)
}

// LossShownBy returns the span after which a Lost message will not be made good, as far as a run that goes on can tell, or None.
func (g *Graph) LossShownBy(m *Message) int32 {
	if s := g.StretchOf(m); s != nil && s.Standing == Passed && !m.GivenUp {
		return g.LeftBehindBy(*s)
	}
	mayBeDone := func(root int32) bool { return !g.EmitAt(root).HasFailure && !g.Lingered(root) }
	if !m.GivenUp || slices.ContainsFunc(g.AttemptsOf(m.LastRoot), mayBeDone) {
		return None
	}
	return g.EmitAt(m.LastRoot).Settle
}

// LeftBehindBy returns what passed some records, once their reader can no longer be expected to finish them, or None.
func (g *Graph) LeftBehindBy(s Stretch) int32 {
	if s.PassedBy != None && (g.Shape(s.Label).Process.Over() || g.Lingered(s.PassedBy)) {
		return s.PassedBy
	}
	return None
}

// CopyLossShownBy is LossShownBy for a copy outside every tree.
func (g *Graph) CopyLossShownBy(c *Copy) int32 {
	if emit := g.EmitOf(c).Span; c.Transfer == None && (c.Dropped || g.Lacking(evidence.LacksDrops)) && g.Lingered(emit) && g.leftQueue(c) {
		return emit
	}
	return c.Answer
}

// leftQueue reports whether a copy can no longer be waiting its turn, which may take longer than any patience.
func (g *Graph) leftQueue(c *Copy) bool {
	p, leg, emit := &g.progress, g.LegOf(c), g.EmitOf(c).Span
	p.findNewest.Do(g.findNewestArrivals)
	if leg.Host != nil && leg.Host.Over() || p.newestOn[leg.Channel] > emit {
		return true
	}
	// Nothing later may come on its channel, so its task has to show it.
	last, some := p.newestAt[leg.Target]
	if c.Dropped && (!some || g.Lingered(last)) {
		return true
	}
	return (c.Dropped || leg.Route.Process.Over()) && some && g.End(g.Parent(last)) > g.End(emit)
}

func (g *Graph) findNewestArrivals() {
	p := &g.progress
	p.newestOn, p.newestAt = slices.Repeat([]int32{None}, int(g.Channels)), map[int64]int32{}
	newest := make([]*Copy, g.Channels)
	for c := range g.Whole().Copies() {
		if c.Transfer != None {
			newest[g.LegOf(c).Channel] = c
		}
	}
	for channel, c := range newest {
		if c == nil {
			continue
		}
		emit, task := g.EmitOf(c).Span, g.LegOf(c).Target
		if last, some := p.newestAt[task]; !some || g.End(emit) > g.End(g.Parent(last)) {
			p.newestAt[task] = c.Transfer
		}
		p.newestOn[channel] = emit
	}
}
