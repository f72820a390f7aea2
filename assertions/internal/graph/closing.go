package graph

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/parallel"
)

// Closing is the part of a window about which no further span is expected, so that it can be judged for good. It has
// whole messages, and whole trees without a root. An emit goes with the spans of its copies and with its settles: its cell.
type Closing struct {
	*Graph
	// cells is by emit, and cellOf by span.
	cells  []cell
	cellOf []int32
	// held has the spans outside every cell that must stay unjudged.
	held map[int32]bool
	// forced is set when nothing is awaited any longer.
	forced bool
}

type cell struct {
	// waits is set if more may come of it or of a cell below, and adrift if not all above it is here.
	waits, adrift bool
	closes        bool
	role          evidence.Role
}

// CanClose reports whether the run is sure enough of its own shape for any of it to be let go.
func (g *Graph) CanClose() bool {
	return g.Topology != nil && !g.NamesNobody() && len(g.Reuses) == 0 && len(g.Wants()) == 0 && g.IsOne()
}

// Advance finds each process's horizon. If forced, that is past all that is here.
func (g *Graph) Advance(forced bool) {
	if g.FindHorizons(g.past.Grace, g.Lingered); forced {
		g.GiveUpWaiting()
		g.Blur(evidence.BlurOverflow)
	}
}

// Close follows Advance. It leaves unjudged the messages and trees of the spans in hold.
func (g *Graph) Close(hold []int32, forced bool) *Closing {
	c := &Closing{Graph: &Graph{g.joined, g.view}, cells: make([]cell, g.realEmits), held: map[int32]bool{}, forced: forced}
	c.findCells()
	for _, span := range hold {
		c.hold(span)
	}
	c.awaitSpans()
	c.awaitCauses()
	c.awaitEffects()
	c.closeTrees()
	ops := make([]evidence.Op, g.Len())
	for _, p := range g.Processes {
		for i := p.First(); i < p.Horizon(); i++ {
			if op := g.ops[i]; op != evidence.Skipped && c.closes(i, op) {
				ops[i] = op
			}
		}
	}
	c.view = view{ops: ops, partial: true, closing: true}
	c.checkRecalled()
	return c
}

func (c *Closing) findCells() {
	c.cellOf = make([]int32, c.Len())
	parallel.Ranges(c.Len(), func(from, to int32) {
		for i := from; i < to; i++ {
			at := None
			switch c.Op(i) {
			case evidence.Emit, evidence.Settle, evidence.GiveUp:
				if c.node[i] < c.realEmits {
					at = c.node[i]
				}
			case evidence.Transfer, evidence.Drop, evidence.Ack, evidence.Fail:
				at = c.CopyAt(i).emit
			case evidence.Apply:
				if applied := c.CopyApplied(i); applied != nil {
					at = applied.emit
				}
			}
			c.cellOf[i] = at
		}
	})
}

func (c *Closing) hold(span int32) {
	if span == None || c.forced {
		return
	}
	if at := c.cellOf[span]; at != None {
		c.cells[at].waits = true
	} else {
		c.held[span] = true
	}
}

// awaitSpans holds the cells with a span past a horizon, and the causes of spans that fit no cell.
func (c *Closing) awaitSpans() {
	for _, p := range c.Processes {
		for i := p.First(); i < p.End(); i++ {
			if at := c.cellOf[i]; at != None && i >= p.Horizon() {
				c.cells[at].waits = true
			} else if at == None && (c.Op(i).IsOfTuple() || c.Op(i) == evidence.Skipped) {
				c.hold(c.Parent(i))
			}
		}
	}
}

func (c *Closing) awaitCauses() {
	for _, span := range c.LeavesLast {
		e, this := c.EmitAt(span), &c.cells[c.node[span]]
		if c.judged(span) || c.forced {
			continue
		}
		this.adrift = span >= c.RouteOf(e).Process.Horizon()
		for _, anchor := range c.Anchors(span) {
			if anchor == None {
				this.adrift = this.adrift || !c.AfterRetired(span)
			} else if at := c.cellOf[anchor]; c.Op(anchor) != evidence.Transfer || at == None || e.IsRoot {
				c.hold(anchor)
				this.adrift = true
			} else {
				this.adrift = this.adrift || c.cells[at].adrift
			}
		}
		this.waits = this.waits || this.adrift || !c.isOver(e)
	}
}

func (c *Closing) awaitEffects() {
	for _, span := range slices.Backward(c.LeavesLast) {
		if c.cells[c.node[span]].waits && !c.judged(span) {
			for _, anchor := range c.Anchors(span) {
				c.hold(anchor)
			}
		}
	}
}

// isOver reports whether an emit's cell has all its spans, and none whose verdict a later span could change.
func (c *Closing) isOver(e *Emit) bool {
	for cp := range c.CopiesOf(e) {
		if !c.isCopyOver(cp, e) || !c.isApplyOver(cp) {
			return false
		}
	}
	if !e.IsRoot {
		return true
	}
	spout := c.RouteOf(e).Process
	if e.Settle == None {
		return spout.State == evidence.Lost
	}
	switch c.Shape(e.Settle).Word {
	case evidence.Failed:
		return e.HasFailure
	case evidence.Abandoned:
		return spout.Over() || c.UpsetBetween(e.Span, e.Settle)
	}
	return true
}

func (c *Closing) isCopyOver(cp *Copy, e *Emit) bool {
	if cp.Answer != None {
		return true
	}
	if cp.Transfer != None {
		return c.Shape(cp.Transfer).Process.Over() || c.Lingered(cp.Transfer) && (!e.InTree || c.Kept > c.past.Crowd || c.DisruptedAfter(cp.Transfer))
	}
	leg := c.LegOf(cp)
	if !cp.Dropped && leg.Route.Process.State != evidence.Lost && !c.Lacking(evidence.LacksDrops) {
		return false
	}
	return leg.Host != nil && leg.Host.Over() || c.Lingered(e.Span) && c.leftQueue(cp)
}

// isApplyOver waits, where another attempt or another life may have a part in it, until those must have come.
func (c *Closing) isApplyOver(cp *Copy) bool {
	apply := c.ApplyOf(cp)
	if apply == None {
		return true
	}
	survival := c.SurvivalOf(apply)
	switch {
	case c.PassedOver(cp):
		return c.Lingered(apply)
	case c.Acked(cp):
		return survival == Kept
	case c.RevisionAt(apply) == nil && !c.Shape(apply).Process.Over() && !c.DisruptedAfter(apply):
		return false
	}
	return survival != InDoubt && c.Lingered(apply)
}

func (c *Closing) closeTrees() {
	for _, m := range c.messages.All() {
		roots := c.AttemptsOf(m.LastRoot)
		if !c.judged(m.LastRoot) && (c.forced || c.isMessageOver(m, roots)) {
			for _, root := range roots {
				c.cells[c.node[root]].closes = true
			}
		}
	}
	for _, span := range c.LeavesLast {
		this, isTop := &c.cells[c.node[span]], !c.EmitAt(span).IsRoot
		for _, anchor := range c.Anchors(span) {
			if anchor != None && c.cellOf[anchor] != None {
				isTop, this.closes = false, this.closes || c.cells[c.cellOf[anchor]].closes || c.judged(anchor) && !this.waits
			}
		}
		this.closes = !c.judged(span) && (this.closes || isTop && !this.waits)
	}
}

func (c *Closing) isMessageOver(m *Message, roots []int32) bool {
	switch spout := c.RouteOf(c.EmitAt(m.LastRoot)).Component; {
	case spout == nil, slices.ContainsFunc(roots, func(root int32) bool { return c.cells[c.node[root]].waits }):
		return false
	case m.Done && m.Acked, m.recalled.reprise:
		return true
	case m.GivenUp && !spout.Durable && c.PartitionOf(m.LastRoot) == nil && c.Shape(m.LastRoot).Process.Version > 1, c.rejectedAtSource(m):
		return c.Lingered(m.LastRoot)
	}
	return false
}

// closes takes an unjudged span below its horizon.
func (c *Closing) closes(span int32, op evidence.Op) bool {
	switch at := c.cellOf[span]; {
	case at != None:
		return c.cells[at].closes || c.judged(c.emitSpans[at])
	case c.held[span]:
		return false
	case op.IsOfTuple():
		return c.forced || c.AfterRetired(span)
	}
	return !isReading(op)
}
