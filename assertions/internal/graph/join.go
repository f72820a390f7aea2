package graph

import (
	"fmt"
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/contract"
)

// standIn names an absent emit's copy, an absent transfer or an absent root.
type standIn struct {
	op   evidence.Op
	span evidence.Ref
	task int64
}

// addDeliveries joins transfers and drops to their copies.
func (g *Graph) addDeliveries() {
	for i, shape := range g.Each(evidence.Transfer, evidence.Drop) {
		g.node[i] = g.findCopy(i, shape.Task)
		c := g.CopyAt(i)
		switch leg := g.LegOf(c); {
		case shape.Op == evidence.Drop:
			c.Dropped = true
		case leg != nil && leg.Subscription.IsKeyed() && g.TextNumber(i) == None:
			g.Reject(i, fmt.Sprintf("has no %s, which a %s grouping needs", contract.AttrKey, leg.Subscription.Grouping))
		case c.Transfer == None:
			c.Transfer = i
		}
	}
}

func (g *Graph) findCopy(span int32, target int64) int32 {
	parent := g.Parent(span)
	if parent != None && g.Op(parent) == evidence.Emit {
		if at, ok := slices.BinarySearch(g.Shape(parent).Targets, target); ok {
			return g.EmitAt(parent).firstCopy + int32(at)
		}
	}
	return g.standInFor(standIn{evidence.Emit, g.ParentRef(span), target})
}

// addOutcomes joins answers to their copies, and settles to their roots.
func (g *Graph) addOutcomes() {
	for i := range g.Len() {
		number := g.ShapeNumber(i)
		switch shape := g.Shapes[number]; g.Op(i) {
		case evidence.Skipped:
			continue
		case evidence.Ack, evidence.Fail:
			g.addAnswer(i)
		case evidence.Settle, evidence.GiveUp:
			g.addEnding(i, shape)
		case evidence.Error:
			g.places[shape.Place].errors = append(g.places[shape.Place].errors, i)
		}
		g.counts[number]++
	}
}

func (g *Graph) addAnswer(i int32) {
	if parent := g.Parent(i); parent != None && g.Op(parent) == evidence.Transfer {
		g.node[i] = g.node[parent]
	} else {
		g.node[i] = g.standInFor(standIn{op: evidence.Transfer, span: g.ParentRef(i)})
	}
	if c := g.CopyAt(i); c.Answer == None {
		c.Answer = i
	}
}

func (g *Graph) addEnding(i int32, shape *evidence.Shape) {
	if parent := g.Parent(i); parent != None && g.Op(parent) == evidence.Emit && g.EmitAt(parent).IsRoot {
		g.node[i] = g.node[parent]
	} else {
		g.node[i] = g.standInFor(standIn{op: evidence.Settle, span: g.ParentRef(i)})
	}
	root := g.EmitAt(i)
	root.closed = root.closed || shape.Op == evidence.GiveUp || shape.Word == evidence.Acked
	if shape.Op == evidence.Settle && root.Settle == None {
		root.Settle = i
	}
}

func (g *Graph) standInFor(key standIn) int32 {
	position, ok := g.standIns[key]
	if ok {
		return position
	}
	if key.op == evidence.Settle {
		position = g.emits.Append(Emit{Span: None, Settle: None})
	} else {
		position = g.copies.Append(Copy{Transfer: None, Answer: None, emit: None})
	}
	// Spans without a parent have nothing in common.
	if key.span.Exists() {
		g.standIns[key] = position
	}
	return position
}

// AnchoredCopies yields the copy behind each anchor of an emit span, where one
// is known, and whether the anchor is live.
func (g *Graph) AnchoredCopies(emit int32) iter.Seq2[*Copy, bool] {
	return func(yield func(*Copy, bool) bool) {
		for ref, anchor := range g.Anchors(emit) {
			var position int32
			known := anchor != None && g.Op(anchor) == evidence.Transfer
			if known {
				position = g.node[anchor]
			} else if position, known = g.standIns[standIn{op: evidence.Transfer, span: ref}]; !known {
				continue
			}
			if c := g.copies.At(position); !yield(c, c.Answer == None || !g.Before(c.Answer, emit)) {
				return
			}
		}
	}
}
