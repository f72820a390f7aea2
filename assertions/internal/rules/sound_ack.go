package rules

import (
	"fmt"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var soundAck = Rule{
	ID: "sound-ack", Unit: "acked root",
	Text:    "each counted as acked only after every copy in its tree was acked",
	Idle:    "no root was acked",
	Meaning: "A spout hears \"acked\" only after every copy in the message's tree was acked by its bolt.",
	Matters: "The spout forgets an acked message, so work that was unfinished or failed is never replayed.",
	Causes:  "Running with zero ackers; an acker that leaves out a copy or a join's anchor, or takes a fail for an ack.",
	Fault:   "The engine's, or that of its configuration.",
	hold:    (*pass).holdLatestAcks,
	check: func(p *pass) {
		if p.Lacking(evidence.LacksReceipts) {
			p.checkAcksByOrder()
			return
		}
		for i, shape := range p.Each(evidence.Settle) {
			root := p.EmitAt(i)
			if shape.Word != evidence.Acked || !root.IsRoot {
				continue
			}
			p.Checked++
			switch matches := p.Value(i) == root.Receipt; {
			case !shape.HasReceipt:
				p.report(dagger.at(i), func() Finding { return p.heardAcked(i, none, "its settle has no receipt to check") })
			case matches && !root.FullyAcked():
				p.reportUnacked(present, i, root)
			case !root.FullyAcked():
				p.reportUnacked(absentFromAny.at(i), i, root)
			case !matches:
				p.report(dagger.at(i), func() Finding { return p.wrongReceipt(i, root) })
			}
		}
	},
}

func (p *pass) heardAcked(settle, witness int32, format string, args ...any) Finding {
	return found(spans(settle, p.EmitAt(settle).Span, witness), "%s was told that the tree was acked, but %s", p.At(settle), fmt.Sprintf(format, args...))
}

func (p *pass) reportUnacked(on basis, settle int32, root *graph.Emit) {
	p.report(on, func() Finding {
		switch c := p.Copy(root.Unacked); {
		case c.Answer != none:
			return p.heardAcked(settle, c.Answer, "%s failed its copy", p.At(c.Answer))
		case c.Transfer != none:
			return p.heardAcked(settle, c.Transfer, "%s has no ack", p.CopyOf(c))
		default:
			return p.heardAcked(settle, none, "%s has no record of arriving", p.CopyOf(c))
		}
	})
}
