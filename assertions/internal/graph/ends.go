package graph

import "slices"

// Ends knows how far down each tree got among some of the copies.
type Ends struct {
	g       *Graph
	perEmit []end
}

// end is a copy's position, and the number of hops to it. With no hops there is none.
type end struct{ copy, hops int32 }

// Ends finds, for every tree at once, the deepest of its copies that count.
func (g *Graph) Ends(counts func(*Copy) bool) Ends {
	ends := make([]end, g.realEmits)
	for position := range g.realCopies {
		if c := g.Copy(position); ends[c.emit].hops == 0 && counts(c) {
			ends[c.emit] = end{position, 1}
		}
	}
	for _, span := range slices.Backward(g.LeavesLast) {
		below := ends[g.node[span]]
		for c, live := range g.AnchoredCopies(span) {
			if live && c.emit != None && below.hops > 0 && below.hops >= ends[c.emit].hops {
				ends[c.emit] = end{below.copy, below.hops + 1}
			}
		}
	}
	return Ends{g, ends}
}

// Of returns that copy of the tree below an emit span, or nil.
func (e Ends) Of(emit int32) *Copy {
	if found := e.perEmit[e.g.node[emit]]; found.hops > 0 {
		return e.g.Copy(found.copy)
	}
	return nil
}
