package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var unrouted = Rule{
	ID: "unrouted", Unit: "emit",
	Text:    "went to no task although their stream has subscribers or is for dead letters, so they count as finished with no bolt having seen them",
	Meaning: "A tracked tuple reached no bolt, although its stream has subscribers or is for dead letters.",
	Matters: "Its tree is acked with the work undone.",
	Causes:  "A plain emit on a direct stream; a direct emit to a task that does not subscribe; a custom grouping that chooses no task.",
	Fault:   "That of the component which emitted it, or of the custom grouping.",
	check: func(p *pass) {
		goesNowhere := func(route *graph.Route) bool {
			return len(route.Targets) == 0 && route.Component != nil &&
				(len(p.Topology.Subscribers(route.Component, route.Stream)) > 0 || route.Component.SetsAside(route.Stream))
		}
		if !slices.ContainsFunc(p.Routes, goesNowhere) {
			return
		}
		for e := range p.Emits() {
			if route := p.RouteOf(e); e.InTree && goesNowhere(route) {
				p.report(present, func() Finding {
					subscribers := p.Topology.Subscribers(route.Component, route.Stream)
					if len(subscribers) == 0 {
						return found(spans(e.Span), "%s sent a dead letter on stream %s, to which no bolt subscribes", p.At(e.Span), Quoted(route.Stream))
					}
					s := subscribers[0]
					return found(spans(e.Span), "%s emitted on stream %s to no task, although %s subscribes to it with a %s grouping",
						p.At(e.Span), Quoted(route.Stream), Quoted(s.Bolt.ID), s.Grouping)
				})
			}
		}
	},
}
