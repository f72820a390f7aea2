package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var settleOnce = Rule{
	ID: "settle-once", Unit: "root",
	Text:    "each came to exactly one outcome",
	Idle:    "no emit had a message id",
	Meaning: "A spout hears exactly one outcome of each attempt.",
	Matters: "With none, the message stays pending and can stall the spout. With two, it is both forgotten and replayed, or replayed twice.",
	Causes:  "A timeout that races with the last ack; an acker that forgets an entry without telling the spout.",
	Fault:   "The engine's. Attempts pending when their worker crashed are excused.",
	check: func(p *pass) {
		for e := range p.Emits() {
			switch process := p.RouteOf(e).Process; {
			case !e.IsRoot:
			case e.Settle != none:
				p.Checked++
			case process.State == evidence.Lost:
				p.excuse("pending when their worker crashed")
			default:
				p.Checked++
				p.report(absentFrom(process, nil), func() Finding {
					return found(spans(e.Span), "%s emitted the tuple, and has no record of hearing whether it was acked, failed or timed out", p.At(e.Span))
				})
			}
		}
		for i, shape := range p.Each(evidence.Settle, evidence.GiveUp) {
			if root := p.EmitAt(i); shape.Op == evidence.GiveUp {
				p.checkGiveUp(i, root)
			} else if root.Settle != i {
				p.report(present, func() Finding {
					return found(spans(i, root.Settle, root.Span), "%s was told two outcomes of one attempt: that it %s, and then that it %s",
						p.At(i), OutcomeText(p.Shape(root.Settle).Word), OutcomeText(shape.Word))
				})
			}
		}
	},
}

func (p *pass) checkGiveUp(i int32, root *graph.Emit) {
	var when string
	switch {
	case !root.IsRoot:
		return
	case root.Settle == none || !p.Before(root.Settle, i):
		when = "before its last attempt had an outcome"
	case p.Shape(root.Settle).Word == evidence.Acked:
		when = "although it was acked"
	default:
		return
	}
	p.report(dagger.at(i), func() Finding {
		return found(spans(i, root.Span, root.Settle), "%s gave the message up %s", p.At(i), when)
	})
}
