package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var givenUp = Rule{
	ID: "given-up", Unit: "message",
	Text:    "no longer replayed, and so lost unless an attempt was acked in full all the same",
	Meaning: "The engine stopped replaying a message.",
	Matters: "Unless one of its trees was fully acked all the same, the message is lost.",
	Causes:  "A tuple that a bolt fails every time; a timeout that is too short; a low max_attempts.",
	Fault:   "Usually that of the bolt which the report names for the failed trees.",
	check: func(p *pass) {
		// A durable spout gives a message up anew each time that its source delivers it.
		told := map[int32]bool{}
		for i := range p.Each(evidence.GiveUp) {
			if root := p.EmitAt(i).Span; root != none {
				first := p.AttemptsOf(root)[0]
				if told[first] {
					continue
				}
				told[first] = true
			}
			p.report(present, func() Finding { return found(spans(i), "%s gave up: %s", p.At(i), Whole(p.TextOf(i))) })
		}
	},
}
