package graph

import "slices"

// Worst knows the worst copy of every tree. The zero Worst is ready for Search.
type Worst struct {
	g       *Graph
	perEmit []int32
}

// Search ranks all trees at once, however much they overlap, in the memory of the last search.
func (w *Worst) Search(g *Graph, worse func(a, b *Copy) bool) {
	w.g, w.perEmit = g, slices.Grow(w.perEmit[:0], int(g.realEmits))
	for range g.realEmits {
		w.perEmit = append(w.perEmit, None)
	}
	offer := func(emit, position int32) {
		if worst := &w.perEmit[emit]; position != None && (*worst == None || worse(g.Copy(position), g.Copy(*worst))) {
			*worst = position
		}
	}
	for position := range g.realCopies {
		offer(g.Copy(position).emit, position)
	}
	for _, span := range slices.Backward(g.LeavesLast) {
		for c, live := range g.AnchoredCopies(span) {
			if live && c.emit != None {
				offer(c.emit, w.perEmit[g.node[span]])
			}
		}
	}
}

// Below returns the worst copy of an emit's tree, or nil if it has none.
func (w *Worst) Below(e *Emit) *Copy {
	if position := w.perEmit[w.g.node[e.Span]]; position != None {
		return w.g.Copy(position)
	}
	return nil
}
