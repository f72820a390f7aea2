package rules

import (
	"fmt"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var starved = Rule{
	ID: "starved", Unit: "bolt",
	Text:    "was sent nothing in the whole run",
	Meaning: "A bolt that subscribes to a stream was sent no tuple at all. One that only dead letters would reach is spared.",
	Matters: "Every message can be acked while nothing reaches the bolt that was to store it.",
	Causes:  "An emit on another stream than the one subscribed to; a filter that lets nothing through; a stream for errors, in a run without any.",
	Fault:   "That of the component before it, unless the stream is meant to stay empty.",
	atEnd:   true,
	check: func(p *pass) {
		if p.Topology == nil || p.Count(evidence.Transfer) == 0 {
			return
		}
		fed := map[*evidence.Component]bool{}
		for shape := range p.Tallies() {
			for _, target := range shape.Targets {
				fed[p.Topology.Component(target)] = true
			}
		}
		spared := awaitingDeadLetters(p.Topology, fed)
		for _, bolt := range p.Topology.Components {
			if len(bolt.Inputs) > 0 && !fed[bolt] && !spared[bolt] {
				p.report(dagger, func() Finding { return p.starvedBolt(bolt) })
			}
		}
	},
}

// awaitingDeadLetters returns the bolts that have nothing to do in a run without dead letters.
func awaitingDeadLetters(t *evidence.Topology, fed map[*evidence.Component]bool) map[*evidence.Component]bool {
	spared, idleInputs := map[*evidence.Component]bool{}, map[*evidence.Component]int{}
	var queue []*evidence.Subscription
	for _, c := range t.Components {
		if c.SetsAside(c.DeadLetter) {
			queue = append(queue, t.Subscribers(c, c.DeadLetter)...)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		bolt := queue[0].Bolt
		if idleInputs[bolt]++; idleInputs[bolt] == len(bolt.Inputs) && !fed[bolt] {
			spared[bolt] = true
			for stream := range bolt.Streams {
				queue = append(queue, t.Subscribers(bolt, stream)...)
			}
		}
	}
	return spared
}

// starvedBolt shows, if there is one, an emit of the bolt's source that nobody subscribes to.
func (p *pass) starvedBolt(bolt *evidence.Component) Finding {
	input := bolt.Inputs[0]
	finding := found(nil, "the bolt %s subscribes to stream %s of %s, and was sent nothing", Quoted(bolt.ID), Quoted(input.Stream), Quoted(input.From))
	for e := range p.Emits() {
		if route := p.RouteOf(e); route.Component != nil && route.Component.ID == input.From && len(route.Targets) == 0 {
			finding.Message += fmt.Sprintf("; %s emitted on stream %s, to no task", p.At(e.Span), Quoted(route.Stream))
			finding.Spans = spans(e.Span)
			break
		}
	}
	return finding
}
