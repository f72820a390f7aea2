package graph

import (
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/parallel"
)

// absentCopy names an absent emit's copy, or that of an absent transfer.
type absentCopy struct {
	op   evidence.Op
	span evidence.Ref
	task int64
}

// addDeliveries joins transfers and drops to their copies.
func (g *Graph) addDeliveries() {
	// The plain transfers are looked up on every core, but which is first is told in order.
	parallel.Ranges(g.Len(), func(from, to int32) {
		for i := from; i < to; i++ {
			if g.Op(i) == evidence.Transfer {
				g.node[i] = g.findCopy(i)
			}
		}
	})
	for i := range g.Len() {
		op := g.Op(i)
		if op != evidence.Transfer && op != evidence.Drop {
			continue
		}
		if op == evidence.Drop || g.node[i] == None {
			if g.node[i] = g.findCopy(i); g.node[i] == None {
				g.node[i] = g.standInCopy(absentCopy{evidence.Emit, g.ParentRef(i), g.Shape(i).Task})
			}
		}
		switch c := g.CopyAt(i); {
		case op == evidence.Drop:
			c.Dropped = true
		case c.Transfer == None:
			c.Transfer = i
		}
	}
}

// findCopy returns the copy of a transfer or a drop, or None if no present emit has it.
func (g *Graph) findCopy(span int32) int32 {
	if parent := g.Parent(span); parent != None && g.Op(parent) == evidence.Emit {
		if at, ok := slices.BinarySearch(g.Shape(parent).Targets, g.Shape(span).Task); ok {
			return g.EmitAt(parent).firstCopy + int32(at)
		}
	}
	return None
}

// addAnswers joins acks and fails to their copies.
func (g *Graph) addAnswers() {
	for i := range g.Each(evidence.Ack, evidence.Fail) {
		if parent := g.Parent(i); parent != None && g.Op(parent) == evidence.Transfer {
			g.node[i] = g.node[parent]
		} else {
			g.node[i] = g.standInCopy(absentCopy{op: evidence.Transfer, span: g.ParentRef(i)})
		}
		if c := g.CopyAt(i); c.Answer == None {
			c.Answer = i
		}
	}
}

// addEndings joins settles and give_ups to their roots.
func (g *Graph) addEndings() {
	for i, shape := range g.Each(evidence.Settle, evidence.GiveUp) {
		if parent := g.Parent(i); parent != None && g.Op(parent) == evidence.Emit && g.EmitAt(parent).IsRoot {
			g.node[i] = g.node[parent]
		} else {
			g.node[i] = g.standInRoot(g.ParentRef(i))
		}
		root := g.EmitAt(i)
		root.GivenUp = root.GivenUp || shape.Op == evidence.GiveUp
		if shape.Op == evidence.Settle && root.Settle == None {
			root.Settle = i
		}
	}
}

// tally counts the sound spans of each shape.
func (g *Graph) tally() {
	copy(g.counts, g.past.counts)
	for i := range g.Len() {
		if g.Op(i) != evidence.Skipped {
			g.counts[g.ShapeNumber(i)]++
		}
	}
}

// standInCopy makes a new one for each span without a parent, since those have nothing in common.
func (g *Graph) standInCopy(key absentCopy) int32 {
	position, known := g.absentCopies[key]
	if !known {
		if position = g.copies.Append(Copy{Transfer: None, Answer: None, emit: None}); key.span.Exists() {
			g.absentCopies[key] = position
		}
	}
	return position
}

// standInRoot is like standInCopy.
func (g *Graph) standInRoot(root evidence.Ref) int32 {
	position, known := g.absentRoots[root]
	if !known {
		if position = g.emits.Append(Emit{Span: None, Settle: None}); root.Exists() {
			g.absentRoots[root] = position
		}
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
			} else if position, known = g.absentCopies[absentCopy{op: evidence.Transfer, span: ref}]; !known {
				continue
			}
			if c := g.copies.At(position); !yield(c, c.Answer == None || !g.Before(c.Answer, emit)) {
				return
			}
		}
	}
}
