// Package view shows a run to people: its tuple trees in a terminal, and the
// whole result as one HTML page. Both draw the same Tree.
package view

import (
	"cmp"
	"iter"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

const none = graph.None

// forest adds to a graph the ways down its trees.
type forest struct {
	*graph.Graph
	// children lists, for each span, those whose parent or anchor it is.
	children groups
	// fates has the last root of each message that is not done.
	fates map[int32]string
	// joined remembers rootsOver, so that shared ancestors are climbed once.
	joined map[int32][]int32
}

func newForest(g *graph.Graph) *forest {
	g = g.Whole()
	f := &forest{Graph: g, joined: map[int32][]int32{}, fates: map[int32]string{}}
	for message := range g.Messages() {
		if fate := g.FateOf(message); fate == graph.Lost && g.Complete() && (!g.Going || g.Ripe(g.LossShownBy(message))) {
			f.fates[message.LastRoot] = "lost"
		} else if fate == graph.Owed && g.Complete() && !g.Going {
			f.fates[message.LastRoot] = "owed"
		} else if fate == graph.Rejected {
			f.fates[message.LastRoot] = "rejected"
		} else if fate != graph.Done {
			f.fates[message.LastRoot] = "open"
		}
	}
	f.children = group(g.Len(), func(add func(key, member int32)) {
		for span := range g.Len() {
			for above := range f.above(span) {
				add(above, span)
			}
		}
	})
	return f
}

// roots yields the emit span of each root.
func (f *forest) roots() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for e := range f.Emits() {
			if e.IsRoot && !yield(e.Span) {
				return
			}
		}
	}
}

func (f *forest) isRoot(span int32) bool {
	return f.Op(span) == evidence.Emit && f.EmitAt(span).IsRoot
}

func (f *forest) byTime(a, b int32) int {
	return cmp.Or(cmp.Compare(f.End(a), f.End(b)), cmp.Compare(a, b))
}

func (f *forest) isOfTuple(span int32) bool { return f.Shape(span).Op.IsOfTuple() }

// above yields the spans under which a span is drawn. Evidence leads to no
// skipped span, and without those there is no circle.
func (f *forest) above(span int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		switch {
		case f.Op(span) == evidence.Emit:
			for _, anchor := range f.Anchors(span) {
				if anchor != none && f.isOfTuple(anchor) && !yield(anchor) {
					return
				}
			}
		case f.isOfTuple(span):
			if parent := f.Parent(span); parent != none && f.isOfTuple(parent) {
				yield(parent)
			}
		}
	}
}

// firstAbove returns the first span that above yields, or none. Nothing is above a root.
func (f *forest) firstAbove(span int32) int32 {
	if !f.isRoot(span) {
		for above := range f.above(span) {
			return above
		}
	}
	return none
}

// tops yields the spans with which trees begin: roots, untracked emits, and spans whose cause is absent.
func (f *forest) tops() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for span := range f.Len() {
			if f.isOfTuple(span) && f.firstAbove(span) == none && !yield(span) {
				return
			}
		}
	}
}

// topOf returns the root over a span or, failing that, the highest span present.
func (f *forest) topOf(span int32) int32 {
	for above := span; above != none; above = f.firstAbove(span) {
		span = above
	}
	return span
}
