package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var lateAcks = Rule{
	ID: "late-acks", Unit: "root",
	Text:    "timed out although every copy was acked: an ack came too late, or did not reach the acker",
	Meaning: "A tree timed out although its bolts acked every copy.",
	Matters: "The work was done, so a replay of it is a duplicate, and adds to the backlog.",
	Causes:  "Time in queues, which counts against the timeout; a slow bolt; an ack lost with a link or a worker.",
	Fault:   "Usually the configuration's: lower max_pending, raise the timeout, or give the slow bolt more tasks.",
	check: func(p *pass) {
		for e := range p.Emits() {
			if e.Settle != none && e.FullyAcked() && p.Shape(e.Settle).Word == evidence.TimedOut {
				p.report(dagger, func() Finding {
					return found(spans(e.Settle, e.Span), "%s timed the tree out, though all of it was acked", p.At(e.Settle))
				})
			}
		}
	},
}
