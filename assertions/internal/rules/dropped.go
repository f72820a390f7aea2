package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var dropped = Rule{
	ID: "dropped", Unit: "drop",
	Text:    "copies given up because a task moved, a link broke or a worker stopped; some may have arrived all the same",
	Meaning: "The engine gave up a copy because its task moved, a link broke or a worker stopped.",
	Matters: "A tracked tuple is replayed, so its work may be done twice. An untracked one may be lost.",
	Causes:  "A crash, a rebalance, a partition or an abort.",
	Fault:   "Nobody's after such an event. In a quiet run, look at the network and the engine.",
	check: func(p *pass) {
		var firstFault int64 = evidence.NoTime
		for i := range p.Each(evidence.Fault) {
			firstFault = min(firstFault, p.End(i))
		}
		for i, shape := range p.Each(evidence.Drop) {
			// A fault moves tasks between healthy workers too. Its launcher shares their clock.
			if p.SpareInjected && p.End(i) > firstFault {
				continue
			}
			p.report(present, func() Finding {
				return found(spans(i), "%s dropped a copy for %s, saying that %s", p.Recorder(i), p.Task(shape.Task), DropReason(shape.Word))
			})
		}
		if !p.Lacking(evidence.LacksDrops) {
			return
		}
		p.Text = "copies did not arrive, and this engine cannot record whether it dropped or lost them"
		for c := range p.Copies() {
			if c.Transfer == none && !c.Dropped {
				p.report(dagger, func() Finding { return found(spans(p.EmitOf(c).Span), "%s did not arrive", p.CopyOf(c)) })
			}
		}
	},
}
