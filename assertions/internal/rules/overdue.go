package rules

import (
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/plain"
)

var overdue = Rule{
	ID: "overdue", Unit: "root",
	Text:    "the spout heard the outcome after more than twice the timeout",
	Meaning: "A spout heard an outcome after more than twice the timeout.",
	Matters: "Replays come late, and until then the message fills a place under max_pending.",
	Causes:  "An acker that expires trees late; a paused worker; a blocked spout; a bolt that extends timeouts, as the Kafka bolt does while its broker is down.",
	Fault:   "The engine's, unless the worker was paused or a bolt extended the timeout.",
	check: func(p *pass) {
		if p.Topology == nil {
			return
		}
		var allowed time.Duration = 2
		if p.Lacking(evidence.LacksTimers) { // Storm takes up to twice the timeout by design
			allowed, p.Text = 3, "the spout heard the outcome after more than three times the timeout"
		}
		for e := range p.Emits() {
			if e.Settle == none || p.Shape(e.Settle).Process != p.RouteOf(e).Process || p.Limits(e.Span).Timeout() == 0 {
				continue
			}
			if age, timed := p.Between(e.Span, e.Settle); !timed {
				p.report(untimed, func() Finding {
					return found(spans(e.Settle, e.Span), "how long %s waited cannot be told", p.At(e.Span))
				})
			} else if age > allowed*p.Limits(e.Span).Timeout() {
				p.report(present, func() Finding {
					return found(spans(e.Settle, e.Span), "%s waited %s to hear that the tree %s, although the timeout is %v",
						p.At(e.Span), plain.Duration(age), OutcomeText(p.Shape(e.Settle).Word), p.Limits(e.Span).Timeout())
				})
			}
		}
	},
}
