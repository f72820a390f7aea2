package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var openMessages = Rule{
	ID: "open-messages", Unit: "message",
	Text:    "neither settled as acked nor given up; the account says which are done, lost or open",
	Meaning: "A message was neither acked nor given up when the run or its spout ended.",
	Matters: "It may not have been processed, and only a durable source will bring it back.",
	Causes:  "An aborted run; a spout that is not durable and moved or crashed; a spout that replays under new ids, or not at all; a stalled tree with timeouts off.",
	Fault:   "Nobody's if the run was cut short. Otherwise see where the report says that the tree stopped.",
	atEnd:   true,
	check: func(p *pass) {
		for message := range p.Messages() {
			if fate := p.FateOf(message); p.PartitionOf(message.LastRoot) != nil && fate != graph.Lost && fate != graph.Open {
				continue // its source's position accounts for it
			}
			if !message.Acked && !message.GivenUp && (!p.Finished() || p.whyNoReplayIsOwed(message) != "") {
				p.report(dagger, func() Finding { return p.leftOpen(message) })
			}
		}
	},
}

func (p *pass) leftOpen(message *graph.Message) Finding {
	if limits := p.Limits(message.LastRoot); limits != nil && limits.Timeout() == 0 && p.EmitAt(message.LastRoot).Settle == none {
		return p.lastAttempt(message, "; timeouts are off, so nothing ends such a wait")
	}
	return p.lastAttempt(message, "")
}
