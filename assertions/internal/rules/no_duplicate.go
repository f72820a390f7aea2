package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var noDuplicate = Rule{
	ID: "no-duplicate", Unit: "transfer",
	Text:    "the engine handed each copy over once; a replay is a new copy, and may repeat work",
	Idle:    "no copy was handed to a bolt",
	Meaning: "No copy is handed to its bolt twice. A replay is a new attempt, and does not count: the account says how many messages each bolt handled more than once.",
	Matters: "The bolt does the work twice, and its two acks cancel each other in the acker.",
	Causes:  "A link that sends again after reconnecting; a queue that is read twice.",
	Fault:   "The engine's.",
	check: func(p *pass) {
		for i := range p.Each(evidence.Transfer) {
			p.Checked++
			if first := p.CopyAt(i).Transfer; first != i {
				p.report(present, func() Finding {
					to := "twice to " + p.At(i)
					if p.Shape(first).Place != p.Shape(i).Place {
						to = "both to " + p.At(first) + " and to " + p.At(i)
					}
					if emit := p.Parent(i); emit != none {
						return found(spans(i, first, emit), "one copy from %s was handed %s", p.At(emit), to)
					}
					return found(spans(i, first), "one copy was handed %s", to)
				})
			}
		}
	},
}
