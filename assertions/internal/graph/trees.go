package graph

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/contract"
)

// sumTrees gives each emit the summary of its tree, visiting each anchor twice
// however much trees overlap.
func (g *Graph) sumTrees() {
	g.rejects = slices.ContainsFunc(g.Shapes, func(s *evidence.Shape) bool { return s.Word == evidence.Rejected })
	for position := range g.realCopies {
		g.addCopyToTree(position)
	}
	for _, span := range g.LeavesLast {
		for c, live := range g.AnchoredCopies(span) {
			if above := g.EmitOf(c); live && above != nil && above.InTree {
				g.EmitAt(span).InTree = true
			}
		}
	}
	for _, span := range slices.Backward(g.LeavesLast) {
		for c, live := range g.AnchoredCopies(span) {
			if live && c.emit != None {
				g.addSubtree(c.emit, g.node[span])
			}
		}
	}
}

func (g *Graph) addCopyToTree(position int32) {
	c := g.copies.At(position)
	e := g.EmitOf(c)
	e.HasFailure = e.HasFailure || c.Dropped
	e.Stale = e.Stale || g.Effect(c) == evidence.Stale
	if g.Acked(c) {
		e.Receipt = contract.Add(e.Receipt, g.IDOf(c.Answer))
		e.Rejected = e.Rejected || g.rejects && g.Shape(c.Answer).Word == evidence.Rejected
		return
	}
	e.HasFailure = e.HasFailure || c.Answer != None
	if e.Unacked == None {
		e.Unacked = position
	}
}

// Acked reports whether a copy's first answer is an ack.
func (g *Graph) Acked(c *Copy) bool { return c.Answer != None && g.Op(c.Answer) == evidence.Ack }

func (g *Graph) addSubtree(to, from int32) {
	above, below := g.emits.At(to), g.emits.At(from)
	above.Receipt = contract.Add(above.Receipt, below.Receipt)
	above.HasFailure, above.Rejected = above.HasFailure || below.HasFailure, above.Rejected || below.Rejected
	above.Stale = above.Stale || below.Stale
	if above.Unacked == None {
		above.Unacked = below.Unacked
	}
}

// RootAbove returns the root that a span descends from by its parents, or None.
func (g *Graph) RootAbove(span int32) int32 {
	for span != None {
		if g.Op(span) == evidence.Emit {
			if g.EmitAt(span).IsRoot {
				return span
			} else if g.Shape(span).Anchors == 0 {
				return None
			}
		}
		// Parent never leads to a skipped span, and without those there is no circle.
		span = g.Parent(span)
	}
	return None
}

// Term is an ack span, and what it adds to the receipt of one tree.
type Term struct {
	Ack   int32
	Value uint64
}

// Terms returns the acks of a root's tree, whose values sum to its receipt. It
// reads the whole run, so it is for examples only.
func (g *Graph) Terms(root *Emit) (terms []Term) {
	weights := map[int32]uint64{g.node[root.Span]: 1}
	for _, span := range g.LeavesLast {
		for c, live := range g.AnchoredCopies(span) {
			if weight, inTree := weights[c.emit]; live && inTree {
				weights[g.node[span]] = contract.Add(weights[g.node[span]], weight)
			}
		}
	}
	for c := range g.Whole().Copies() {
		if weight, inTree := weights[c.emit]; inTree && g.Acked(c) {
			terms = append(terms, Term{Ack: c.Answer, Value: contract.Mul(weight, g.IDOf(c.Answer))})
		}
	}
	return terms
}
