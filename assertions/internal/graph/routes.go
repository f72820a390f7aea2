package graph

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// Route is what emits of one shape under one assignment have in common, so
// that it is worked out once.
type Route struct {
	*evidence.Shape
	// Number is the position in Graph.Routes.
	Number     int32
	Assignment *evidence.Assignment
	// Component is nil if the task is not known.
	Component *evidence.Component
	// Legs has one Leg for each of Targets.
	Legs       []*Leg
	streamHash uint64
}

// Leg is one target of a Route.
type Leg struct {
	Route  *Route
	Target int64
	// Host is nil if the assignment lacks the target, or the engine lacks routing.
	Host *evidence.Process
	// Subscription is nil if the target does not subscribe to the stream.
	Subscription *evidence.Subscription
	Channel      int32
	number       int32
}

type channel struct {
	from, to evidence.Place
}

func (g *Graph) addEmits() {
	g.emitSpans = make([]int32, 0, len(g.LeavesLast))
	var cursor evidence.Cursor
	routeOfShape := make([]*Route, len(g.Shapes))
	for i, shape := range g.Each(evidence.Emit) {
		number, assignment := g.ShapeNumber(i), cursor.At(g.Run, i)
		route := routeOfShape[number]
		if route == nil || route.Assignment != assignment {
			route = g.addRoute(shape, assignment)
			routeOfShape[number] = route
		}
		isRoot := g.TextNumber(i) != None && !route.Component.IsBolt()
		g.node[i] = g.emits.Append(Emit{
			Span: i, Settle: None, Unacked: None, IsRoot: isRoot, InTree: isRoot, Rejected: isRoot && route.Component.SetsAside(shape.Stream),
			route: route.Number, firstCopy: g.copies.Len(),
		})
		g.emitSpans = append(g.emitSpans, i)
		for _, leg := range route.Legs {
			g.copies.Append(Copy{Transfer: None, Answer: None, emit: g.node[i], leg: leg.number})
		}
	}
	g.realEmits, g.realCopies, g.Channels = g.emits.Len(), g.copies.Len(), g.channels.Len()
}

func (g *Graph) addRoute(shape *evidence.Shape, assignment *evidence.Assignment) *Route {
	route := &Route{Shape: shape, Number: int32(len(g.Routes)), Assignment: assignment, Component: g.Topology.Component(shape.Task), streamHash: flat.Hash(shape.Stream)}
	g.Routes = append(g.Routes, route)
	for _, target := range shape.Targets {
		leg := &Leg{Route: route, Target: target, number: int32(len(g.legs))}
		if !g.Lacking(evidence.LacksRouting) {
			leg.Host = assignment.Host(target)
		}
		if route.Component != nil {
			leg.Subscription = g.Topology.Component(target).Input(route.Component, shape.Stream)
		}
		leg.Channel, _ = g.channels.Add(channel{g.Places.At(shape.Place), evidence.Place{Process: leg.Host, Task: target}})
		route.Legs, g.legs = append(route.Legs, leg), append(g.legs, leg)
	}
	return route
}
