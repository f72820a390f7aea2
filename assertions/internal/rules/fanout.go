package rules

import (
	"fmt"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

var fanOut = Rule{
	ID: "fan-out", Unit: "emit", NeedsTopology: true,
	Text: "each was addressed to the subscribers of its stream, and no one else",
	check: func(p *pass) {
		problems := make([]string, len(p.Routes))
		for _, route := range p.Routes {
			problems[route.Number] = p.fanOutProblem(route)
		}
		for e := range p.Emits() {
			p.Checked++
			if route := p.RouteOf(e); problems[route.Number] != "" {
				p.report(present, func() Finding {
					return found(spans(e.Span), "%s emitted on stream %s%s", p.at(e.Span), quoted(route.Stream), problems[route.Number])
				})
			}
		}
	},
}

// fanOutProblem ends a sentence about the route's emits, or is "" if they are right.
func (p *pass) fanOutProblem(route *graph.Route) string {
	if route.Component == nil {
		return ", but the topology has no such task"
	}
	if _, declared := route.Component.Streams[route.Stream]; !declared {
		return ", which its component does not declare"
	}
	reached := map[*evidence.Subscription]int{}
	direct := 0
	for _, leg := range route.Legs {
		if leg.Subscription == nil {
			return fmt.Sprintf(" to %s, which does not subscribe to it", p.task(leg.Target))
		}
		if reached[leg.Subscription]++; leg.Subscription.Grouping == evidence.Direct {
			direct++
		}
	}
	if direct > 1 {
		return fmt.Sprintf(" to tasks %v: %d of them subscribe directly, and a direct emit goes to one", route.Targets, direct)
	}
	for _, s := range p.Topology.Subscribers(route.Component, route.Stream) {
		want := 1
		switch s.Grouping {
		case evidence.Direct, evidence.Custom:
			continue
		case evidence.All:
			want = len(s.Bolt.Tasks)
		}
		if reached[s] != want {
			return fmt.Sprintf(" to tasks %v, so the bolt %s (tasks %v) got %s, where its %s grouping calls for %d",
				route.Targets, quoted(s.Bolt.ID), s.Bolt.Tasks, plain.Count(reached[s], "copy"), quoted(s.Grouping), want)
		}
	}
	return ""
}
