package graph

import (
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// Fate is what became of a message, or of a copy outside every tree.
type Fate uint8

// The fates. What looks Lost or Owed is proved so only on complete evidence.
const (
	Done Fate = iota
	Rejected
	Owed
	Lost
	Open
	// Fates is how many there are.
	Fates
)

// Aborted reports whether some process stopped with work in flight.
func (g *Graph) Aborted() bool { return g.someEnded(evidence.Aborted) }

// Abort returns the earliest stop that aborted the run, preferring one with a cause, or None.
func (g *Graph) Abort() int32 {
	first := None
	for _, p := range g.Processes {
		if p.Ended != evidence.Aborted {
			continue
		}
		if first == None || g.TextNumber(p.Stop) != None && (g.TextNumber(first) == None || g.End(p.Stop) < g.End(first)) {
			first = p.Stop
		}
	}
	return first
}

// Idle reports whether no bolt was handed a copy, and no record was finished.
func (g *Graph) Idle() bool {
	records := g.Records()
	return g.Count(evidence.Transfer) == 0 && records[Done]+records[Rejected] == 0
}

// Finished reports whether the sources ran out, so that every message should have been seen through.
func (g *Graph) Finished() bool { return g.finished }

func (g *Graph) someEnded(reason evidence.Word) bool {
	return slices.ContainsFunc(g.Processes, func(p *evidence.Process) bool { return p.Ended == reason })
}

// FateOf returns the class of a message in the account.
func (g *Graph) FateOf(m *Message) Fate {
	switch {
	case m.accepted, m.recalled.reprise:
		return Done
	case m.Done || g.rejectedAtSource(m):
		return Rejected
	case m.Acked && g.someCrashed: // the ack that is absent may have died with a process
		return Open
	case m.Acked && g.MayBeBorrowed(m):
		return Open
	case m.GivenUp && g.Shape(m.LastRoot).Process.Version > 1: // in version 1 it may be a guess
		return Lost
	case (m.GivenUp || g.finished) && !g.HasLookAlike(m):
		return Lost
	}
	if stretch := g.StretchOf(m); stretch != nil {
		return stretch.Fate()
	}
	return Open
}

// Loose yields the copies outside every tree, which nobody would replay, with their fates.
func (g *Graph) Loose() iter.Seq2[*Copy, Fate] {
	return func(yield func(*Copy, Fate) bool) {
		answering := g.answering()
		for e := range g.Emits() {
			if e.InTree {
				continue
			}
			for n := range int32(len(g.RouteOf(e).Legs)) {
				if c := g.Copy(e.firstCopy + n); !yield(c, g.fateOfLoose(c, answering)) {
					return
				}
			}
		}
	}
}

// answering returns the bolts that answered a copy. None need answer those outside every tree, but the silence of these means something.
func (g *Graph) answering() map[*evidence.Component]bool {
	bolts := map[*evidence.Component]bool{}
	for shape := range g.Tallies() {
		if shape.Op == evidence.Ack || shape.Op == evidence.Fail {
			bolts[g.Topology.Component(shape.Task)] = true
		}
	}
	return bolts
}

// rememberSilence notes the bolts whose copies are let go as done because they never answer.
func (g *Graph) rememberSilence() {
	for c, fate := range g.Loose() {
		if fate != Done || c.Answer != None {
			continue
		}
		if bolt := g.BoltOf(c); bolt != nil && !slices.Contains(g.past.silent, bolt.ID) {
			g.past.silent = append(g.past.silent, bolt.ID)
		}
	}
}

// checkSilence blurs the run if one of those has answered since.
func (g *Graph) checkSilence() {
	if len(g.past.silent) == 0 {
		return
	}
	for bolt := range g.answering() {
		if bolt != nil && slices.Contains(g.past.silent, bolt.ID) {
			g.Blur(evidence.BlurAnswer)
		}
	}
}

// MayBeBorrowed reports whether a stale copy of a message may bear another message's name. A bolt with keyed
// state names a joined output after one anchor, and sends it again for a replay of any.
func (g *Graph) MayBeBorrowed(m *Message) bool {
	if !slices.ContainsFunc(g.AttemptsOf(m.LastRoot), func(root int32) bool { return g.EmitAt(root).Stale }) {
		return false
	}
	for shape := range g.Tallies() {
		from := g.Topology.Component(shape.Task)
		feeds := func(bolt *evidence.Component) bool {
			return bolt.HasKeyedState() && g.Topology.Upstream(bolt)[from.Number]
		}
		if shape.Anchors > 1 && from.HasKeyedState() && slices.ContainsFunc(g.Topology.Components, feeds) {
			return true
		}
	}
	return false
}

// mayEndCleanly gives the benefit of the doubt to copies that are let go. A later one is kept, and judged by the real end.
func (g *Graph) mayEndCleanly(p *evidence.Process) bool {
	return p.EndedCleanly() || g.Closing() && !p.Over()
}

func (g *Graph) fateOfLoose(c *Copy, answering map[*evidence.Component]bool) Fate {
	switch host := g.LegOf(c).Host; {
	case c.Transfer == None && !c.Dropped && host != nil && host.State == evidence.Lost: // so may a transfer
		return Open
	case c.Transfer == None:
		return Lost
	case c.Answer == None && (!g.mayEndCleanly(g.Shape(c.Transfer).Process) || g.DisruptedAfter(c.Transfer)):
		return Open
	case c.Answer == None && (answering[g.Topology.Component(g.LegOf(c).Target)] || g.ErrorBetween(c.Transfer, g.Len()) != None):
		return Open
	case c.Answer != None && g.Shape(c.Answer).Word == evidence.Rejected:
		return Rejected
	case c.Answer == None || g.Op(c.Answer) == evidence.Ack:
		return Done
	case g.Shape(c.Answer).Word == evidence.Restarted: // the engine answered for the bolt
		return Open
	}
	return Lost
}
