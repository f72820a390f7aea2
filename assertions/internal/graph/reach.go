package graph

import (
	"iter"
	"math/bits"
	"slices"
)

// Reach has a set of up to 64 marks for every tree.
type Reach struct {
	g       *Graph
	perEmit []uint64
}

// Reaches sorts copies into n groups, or none for a negative number, and finds the
// groups of every tree's copies. It yields them 64 at a time, with the first one's number.
func (g *Graph) Reaches(n int, groupOf func(*Copy) int) iter.Seq2[int, Reach] {
	return func(yield func(int, Reach) bool) {
		r := Reach{g, make([]uint64, g.realEmits)}
		for first := 0; first < n; first += 64 {
			clear(r.perEmit)
			for position := range g.realCopies {
				c := g.Copy(position)
				if group := groupOf(c) - first; group >= 0 {
					r.perEmit[c.emit] |= 1 << group
				}
			}
			for _, span := range slices.Backward(g.LeavesLast) {
				for c, live := range g.AnchoredCopies(span) {
					if live && c.emit != None {
						r.perEmit[c.emit] |= r.Of(span)
					}
				}
			}
			if !yield(first, r) {
				return
			}
		}
	}
}

// Of returns the marks of the tree below an emit span.
func (r Reach) Of(emit int32) uint64 { return r.perEmit[r.g.node[emit]] }

// Marks yields the number of each mark in a set.
func Marks(set uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; set != 0 && yield(bits.TrailingZeros64(set)); set &= set - 1 {
		}
	}
}
