package graph

import (
	"iter"
	"slices"
)

// Descent walks down single trees.
type Descent struct {
	g *Graph
	// first has, for each copy, where its list of outputs begins.
	first   []int32
	outputs []output
	// seen has the number of the last walk that came to each emit.
	seen  []int32
	walks int32
	// budget is the steps that are left below joins. Trees share those, so walking them all could take quadratic time.
	budget int
}

type output struct{ emit, next int32 }

// Descent reads the whole run.
func (g *Graph) Descent() *Descent {
	d := &Descent{g: g, first: slices.Repeat([]int32{None}, int(g.realCopies)), seen: make([]int32, g.realEmits), budget: 1<<22 + 8*int(g.realCopies)}
	for emit := g.realEmits - 1; emit >= 0; emit-- {
		for c, live := range g.AnchoredCopies(g.emits.At(emit).Span) {
			if live && c.emit != None {
				first := &d.first[g.node[c.Transfer]]
				d.outputs = append(d.outputs, output{emit, *first})
				*first = int32(len(d.outputs) - 1)
			}
		}
	}
	return d
}

// Outputs yields the emits that are anchored to a copy before its answer.
func (d *Descent) Outputs(c *Copy) iter.Seq[*Emit] {
	return func(yield func(*Emit) bool) {
		if c.Transfer == None {
			return
		}
		for at := d.first[d.g.node[c.Transfer]]; at != None && yield(d.g.emits.At(d.outputs[at].emit)); at = d.outputs[at].next {
		}
	}
}

// Walk visits each copy of a root's tree once, and goes below those for which visit is true. joined says that
// the copy is below an emit with several anchors. Walk reports false if it had to leave out some of those.
func (d *Descent) Walk(root int32, visit func(c *Copy, joined bool) bool) (whole bool) {
	type step struct {
		emit   *Emit
		joined bool
	}
	d.walks++
	for queue := []step{{d.g.EmitAt(root), false}}; len(queue) > 0; queue = queue[1:] {
		emit := queue[0].emit
		route := d.g.RouteOf(emit)
		joined, seen := queue[0].joined || route.Anchors > 1, &d.seen[d.g.node[emit.Span]]
		if joined {
			if d.budget -= 1 + len(route.Legs); d.budget < 0 {
				return false
			}
		}
		if *seen == d.walks {
			continue
		}
		*seen = d.walks
		for n := range int32(len(route.Legs)) {
			if c := d.g.Copy(emit.firstCopy + n); visit(c, joined) {
				for below := range d.Outputs(c) {
					queue = append(queue, step{below, joined})
				}
			}
		}
	}
	return true
}
