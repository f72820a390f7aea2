package graph

import (
	"slices"
	"sync"

	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// Message is the roots that share a message id.
type Message struct {
	// LastRoot is an emit span.
	LastRoot int32
	// Closed is set when some root settled acked or was given up.
	Closed   bool
	replayed bool
}

func (g *Graph) groupMessages() {
	keys := flat.NewPairs(g.Texts())
	for e := range g.Emits() {
		if !e.IsRoot {
			continue
		}
		// The scope of an id is a place or, below zero, a durable spout.
		route := g.RouteOf(e)
		scope := route.Place
		if route.IsDurable() {
			scope = -1 - route.Component.Number
		}
		number, isNew := keys.Add(g.TextNumber(e.Span), scope)
		if isNew {
			g.Messages.Append(Message{})
		}
		message := g.Messages.At(number)
		if !isNew {
			if !message.replayed {
				g.attempts = append(g.attempts, attempt{root: message.LastRoot, message: number})
			}
			g.attempts, message.replayed = append(g.attempts, attempt{root: e.Span, message: number}), true
		}
		message.LastRoot, message.Closed = e.Span, message.Closed || e.closed
	}
}

// IsDurable reports whether the emitting spout replays after its task has moved or crashed.
func (r *Route) IsDurable() bool { return r.Component != nil && r.Component.Durable }

// placeHistory is what befell one task in one process.
type placeHistory struct {
	errors []int32
	// lastLoss is the last assign that withholds the task, once findLoss has run.
	lastLoss int32
	findLoss sync.Once
}

// DisruptedAfter reports whether, after a span, its process had the span's
// task taken from it or recorded an error of it.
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
	return history.lastLoss > span || anyBetween(history.errors, span, g.Len())
}

// UpsetBetween reports whether a root's process recorded an assign, or an error
// of the root's task, between the root and a later span.
func (g *Graph) UpsetBetween(root, later int32) bool {
	shape := g.Shape(root)
	return anyBetween(shape.Process.Assigns, root, later) || anyBetween(g.places[shape.Place].errors, root, later)
}

func anyBetween(spans []int32, after, before int32) bool {
	next, _ := slices.BinarySearch(spans, after)
	return next < len(spans) && spans[next] < before
}
