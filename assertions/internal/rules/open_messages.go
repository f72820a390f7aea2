package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var openMessages = Rule{
	ID: "open-messages", Unit: "message",
	Text:    "neither acked nor given up, because the run or their spout ended early",
	Meaning: "A message was neither acked nor given up when the run or its spout ended.",
	Matters: "It may not have been processed, and only a durable source will bring it back.",
	Causes:  "An aborted run; a spout that is not durable and moved or crashed; a stalled tree with timeouts off.",
	Fault:   "Nobody's if the run was cut short. Otherwise see where the report says that the tree stopped.",
	check: func(p *pass) {
		ranToItsEnd := p.ranToItsEnd()
		for _, message := range p.Messages.All() {
			if !message.Closed && (!ranToItsEnd || p.mayBeForgotten(message)) {
				p.report(dagger, func() Finding { return p.leftOpen(p.EmitAt(message.LastRoot)) })
			}
		}
	},
}

// leftOpen says how far a message's last attempt got.
func (p *pass) leftOpen(root *graph.Emit) Finding {
	ending := "had no outcome"
	if root.Settle != none {
		ending = OutcomeText(p.Shape(root.Settle).Word)
	}
	finding := found(spans(root.Span, root.Settle), "the last attempt by %s %s", p.At(root.Span), ending)
	if root.FullyAcked() {
		finding.Message += ", although every copy was acked"
	} else if c := p.Copy(root.Unacked); c.Answer == none {
		finding.Message += ", with no ack for " + p.CopyOf(c)
		finding.Spans = append(finding.Spans, spans(c.Transfer)...)
	}
	if p.Topology != nil && p.Topology.Timeout() == 0 {
		finding.Message += "; timeouts are off, so nothing ends such a wait"
	}
	return finding
}
