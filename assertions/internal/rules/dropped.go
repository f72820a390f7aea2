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
	hold: func(p *pass, hold func(int32)) {
		firstFault := p.firstFault()
		for i := range p.Each(evidence.Drop) {
			if p.End(i) <= firstFault && !p.Lingered(i) {
				hold(i)
			}
		}
	},
	check: func(p *pass) {
		firstFault := p.firstFault()
		for i, shape := range p.Each(evidence.Drop) {
			// A fault moves tasks between healthy workers too. Its launcher shares their clock.
			on := basis{injected: p.End(i) > firstFault}
			if p.SpareInjected { // the fault's span may be yet to come
				on = on.at(i)
			}
			p.report(on, func() Finding {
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

func (p *pass) firstFault() int64 {
	var first int64 = evidence.NoTime
	for i := range p.Whole().Each(evidence.Fault) {
		first = min(first, p.End(i))
	}
	return first
}
