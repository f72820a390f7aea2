package graph

import "slices"

// WorstBelow finds the worst copy of every tree at once, however much trees
// overlap. The function that it returns gives nil for a tree without copies.
func (g *Graph) WorstBelow(worse func(a, b *Copy) bool) func(*Emit) *Copy {
	worst := slices.Repeat([]int32{None}, int(g.realEmits))
	offer := func(emit, position int32) {
		if position != None && (worst[emit] == None || worse(g.Copy(position), g.Copy(worst[emit]))) {
			worst[emit] = position
		}
	}
	for position := range g.realCopies {
		offer(g.Copy(position).emit, position)
	}
	for _, span := range slices.Backward(g.LeavesLast) {
		for c, live := range g.AnchoredCopies(span) {
			if live && c.emit != None {
				offer(c.emit, worst[g.node[span]])
			}
		}
	}
	return func(e *Emit) *Copy {
		if position := worst[g.node[e.Span]]; position != None {
			return g.Copy(position)
		}
		return nil
	}
}
