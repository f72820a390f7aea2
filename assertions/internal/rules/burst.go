package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var burst = Rule{
	ID: "burst", Unit: "time",
	Text:    "a spout emitted past max_pending within one call; this engine held it back, and Storm would not",
	Meaning: "One call of a spout emitted more messages than max_pending had room for.",
	Matters: "Storm checks the limit only between calls, so there the whole burst is in flight at once, and may time out in the queues.",
	Causes:  "A next that emits a whole batch or file.",
	Fault:   "The spout's, if it is to run on Storm.",
	check: func(p *pass) {
		for i := range p.Each(evidence.Burst) {
			p.report(present, func() Finding { return found(spans(i), "%s emitted a burst: %s", p.At(i), Whole(p.TextOf(i))) })
		}
	},
}
