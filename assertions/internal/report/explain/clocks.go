// Package explain says where time went, where trees stopped and why evidence
// may be missing. Nothing here bears on a verdict.
package explain

import (
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

const none = graph.None

const (
	// clockSlack is how far an effect may seem to precede its cause before clocks count as skewed.
	clockSlack = time.Millisecond
	// rootSearchDepth keeps the search for a root linear in deep trees.
	rootSearchDepth = 16
)

// Clocks times the steps of a run.
type Clocks struct {
	*graph.Graph
	skewed bool
	past   *Past
}

// Past has the sums of the spans that earlier windows have judged. The zero Past is that of none.
type Past struct {
	skewed   bool
	times    []Times
	spouts   []*Spout
	setbacks []*Setback
}

// Close adds a closing view to the past.
func (c Clocks) Close() {
	*c.past = Past{c.skewed, c.ByPlace(), c.Spouts(), c.Setbacks()}
}

// Shown returns the spans of all examples.
func (p *Past) Shown(g *graph.Graph) (shown []int32) {
	for _, s := range p.setbacks {
		shown = s.Shown(g, shown)
	}
	return shown
}

// ReadClocks looks for an effect in one process that seems to precede its cause in another.
func ReadClocks(g *graph.Graph, past *Past) Clocks {
	c := Clocks{g, past.skewed, past}
	for cp := range g.Copies() {
		if cp.Transfer == none {
			continue
		}
		// A receiver's clock that is behind shows in the transfer, and one that is ahead in the ack.
		if c.backwards(g.EmitOf(cp).Span, cp.Transfer) || cp.Answer != none && c.backwards(cp.Answer, c.settleAwaiting(cp)) {
			c.skewed = true
			break
		}
	}
	return c
}

func (c Clocks) backwards(cause, effect int32) bool {
	if effect == none {
		return false
	}
	took, timed := c.Between(cause, effect)
	return timed && took < -clockSlack && c.Shape(cause).Process != c.Shape(effect).Process
}

// settleAwaiting returns a settle that is known to have followed a copy's ack, or none.
func (c Clocks) settleAwaiting(cp *graph.Copy) int32 {
	e := c.rootOf(cp)
	if e == nil || e.Settle == none || !e.FullyAcked() || c.Shape(e.Settle).Word != evidence.Acked {
		return none
	}
	if c.Value(e.Settle) != e.Receipt && !c.Lacking(evidence.LacksReceipts) {
		return none
	}
	return e.Settle
}

// rootOf returns a root a little way above a copy, or nil.
func (c Clocks) rootOf(cp *graph.Copy) *graph.Emit {
	e := c.EmitOf(cp)
	for depth := 0; e != nil && e.InTree && depth <= rootSearchDepth; depth++ {
		if e.IsRoot {
			return e
		}
		e = c.emitAbove(e)
	}
	return nil
}

func (c Clocks) emitAbove(e *graph.Emit) *graph.Emit {
	for anchor, live := range c.AnchoredCopies(e.Span) {
		if live {
			return c.EmitOf(anchor)
		}
	}
	return nil
}

// took is never negative, and is not known across clocks that disagree.
func (c Clocks) took(from, to int32) (_ time.Duration, known bool) {
	if from == none || to == none {
		return 0, false
	}
	took, timed := c.Between(from, to)
	if !timed || took < -clockSlack || c.skewed && c.Shape(from).Process != c.Shape(to).Process {
		return 0, false
	}
	return max(took, 0), true
}

// Queued returns the time from a copy's emit until its bolt got it.
func (c Clocks) Queued(cp *graph.Copy) (_ time.Duration, known bool) {
	return c.took(c.EmitOf(cp).Span, cp.Transfer)
}

func (c Clocks) inBolt(cp *graph.Copy) (_ time.Duration, known bool) {
	return c.took(cp.Transfer, cp.Answer)
}
