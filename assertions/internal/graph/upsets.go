package graph

import (
	"cmp"
	"slices"
	"sync"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// placeHistory is what befell one task in one process.
type placeHistory struct {
	errors, restarts []int32
	// lastLoss is the last assign that withholds the task, once findLoss has run.
	lastLoss int32
	findLoss sync.Once
}

func (g *Graph) listErrors() {
	g.restarted = map[evidence.Place]bool{}
	for i, shape := range g.Each(evidence.Error) {
		history := &g.places[shape.Place]
		if history.errors = append(history.errors, i); g.IsRestart(i) {
			history.restarts, g.restarted[g.Places.At(shape.Place)] = append(history.restarts, i), true
		}
	}
}

// IsRestart reports whether an error span cost its task its memory. Where the span
// does not say, it did, except on Storm, whose tasks restart only with their process.
func (g *Graph) IsRestart(span int32) bool {
	word := g.Shape(span).Word
	return word == evidence.Restarted || word == "" && !g.Lacking(evidence.LacksRouting)
}

// DisruptedAfter reports whether, after a span, its task was taken from its process or restarted.
func (g *Graph) DisruptedAfter(span int32) bool {
	shape := g.Shape(span)
	history := &g.places[shape.Place]
	history.findLoss.Do(func() {
		history.lastLoss = None
		for _, assign := range slices.Backward(shape.Process.Assigns) {
			if g.AssignmentAt(assign).Host(shape.Task) != shape.Process {
				history.lastLoss = assign
				break
			}
		}
	})
	return history.lastLoss > span || lastBetween(history.restarts, span, g.Len()) != None
}

// ForgetsAfter reports whether, after a span, its task lost its memory in any way.
func (g *Graph) ForgetsAfter(span int32) bool {
	process := g.Shape(span).Process
	return process.State == evidence.Lost || process.Ended == evidence.Left || g.DisruptedAfter(span)
}

// UpsetBetween reports whether a root's process recorded an assign, or a restart
// of the root's task, between the root and a later span.
func (g *Graph) UpsetBetween(root, later int32) bool {
	return lastBetween(g.Shape(root).Process.Assigns, root, later) != None || g.RestartBetween(root, later) != None
}

// RestartBetween returns the last restart of a span's task between it and a later position, or None.
func (g *Graph) RestartBetween(span, later int32) int32 {
	return lastBetween(g.places[g.Shape(span).Place].restarts, span, later)
}

// ErrorBetween is RestartBetween for any error.
func (g *Graph) ErrorBetween(span, later int32) int32 {
	return lastBetween(g.places[g.Shape(span).Place].errors, span, later)
}

func lastBetween(spans []int32, after, before int32) int32 {
	if next, _ := slices.BinarySearch(spans, before); next > 0 && spans[next-1] > after {
		return spans[next-1]
	}
	return None
}

// Limits returns the topology that a span's process ran under, or nil if no start is present.
func (g *Graph) Limits(span int32) *evidence.Topology {
	return cmp.Or(g.Shape(span).Process.Topology, g.Topology)
}
