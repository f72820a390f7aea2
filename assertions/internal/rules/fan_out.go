package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

var fanOut = Rule{
	ID: "fan-out", Unit: "emit", NeedsTopology: true,
	Text:    "each was addressed to the subscribers of its stream, and no one else",
	Idle:    "nothing was emitted",
	Meaning: "Each bolt that subscribes to a stream is sent every tuple of it, and no other bolt is.",
	Matters: "A bolt that misses tuples computes on a part of the stream, and no ack or replay shows it.",
	Causes:  "Subscribers that share one queue; an all grouping that skips a task; a stream that was never declared.",
	Fault:   "The engine's.",
	// Later spans may show that the targets were only cut short.
	hold: func(p *pass, hold func(int32)) {
		problems := p.fanOutProblems()
		if strings.Join(problems, "") == "" {
			return
		}
		for e := range p.Emits() {
			if problems[p.RouteOf(e).Number] != "" {
				hold(e.Span)
			}
		}
	},
	check: func(p *pass) {
		problems := p.fanOutProblems()
		for e := range p.Emits() {
			p.Checked++
			if route := p.RouteOf(e); problems[route.Number] != "" {
				p.report(p.unlessLetGo(), func() Finding {
					return found(spans(e.Span), "%s emitted on stream %s%s", p.At(e.Span), Quoted(route.Stream), problems[route.Number])
				})
			}
		}
	},
}

func (p *pass) fanOutProblems() []string {
	problems := make([]string, len(p.Routes))
	for _, route := range p.Routes {
		problems[route.Number] = p.fanOutProblem(route)
	}
	return problems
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
			return fmt.Sprintf(" to %s, which does not subscribe to it", p.Task(leg.Target))
		}
		if reached[leg.Subscription]++; leg.Subscription.Grouping == evidence.Direct {
			direct++
		}
	}
	if direct > 1 {
		return fmt.Sprintf(" to %s: %d of them subscribe directly, and a direct emit goes to one", p.Tasks(route.Targets), direct)
	}
	for _, s := range p.Topology.Subscribers(route.Component, route.Stream) {
		want := 1
		switch s.Grouping {
		case evidence.Direct, evidence.Custom:
			continue
		case evidence.All:
			want = len(s.Bolt.Tasks)
		}
		if s.Grouping == evidence.All && reached[s] < want {
			missed := slices.DeleteFunc(slices.Clone(s.Bolt.Tasks), func(task int64) bool {
				_, sent := slices.BinarySearch(route.Targets, task)
				return sent
			})
			return fmt.Sprintf(` and left out %s, although an "all" grouping sends each task of its bolt a copy`, p.Tasks(missed))
		}
		if reached[s] != want {
			return fmt.Sprintf(", and the subscribing bolt %s (%s %s) was sent %s, where its %s grouping calls for %d",
				Quoted(s.Bolt.ID), plain.Plural(len(s.Bolt.Tasks), "task"), plain.List(s.Bolt.Tasks), plain.Count(reached[s], "copy"), Quoted(s.Grouping), want)
		}
	}
	return ""
}
