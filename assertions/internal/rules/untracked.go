package rules

import "fmt"

var untracked = Rule{
	ID: "untracked", Unit: "emit",
	Text:    "a spout gave no message id, so acks, timeouts and max_pending do nothing for these",
	Meaning: "A spout emitted a tuple without a message id.",
	Matters: "The spout never hears an ack or a fail of it, nothing replays it, and max_pending does not hold the spout back.",
	Causes:  "An emit call that leaves the id out.",
	Fault:   "The spout's, unless it is meant to send and forget.",
	check: func(p *pass) {
		for e := range p.Emits() {
			if !e.IsRoot && p.RouteOf(e).Component.IsSpout() {
				p.report(present, func() Finding {
					finding := found(spans(e.Span), "%s emitted without a message id, so it hears of no ack or fail", p.At(e.Span))
					if limit := p.Limits(e.Span).MaxPending; limit > 0 {
						finding.Message += fmt.Sprintf(", and the max_pending of %.0f had no effect on it", limit)
					}
					return finding
				})
			}
		}
	},
}
