package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var integrity = Rule{
	ID: "integrity", Unit: "transfer",
	Text:    "the values arrived as they were sent",
	Idle:    "no copy was handed to a bolt",
	Meaning: "A bolt gets the values that were emitted.",
	Matters: "Changed values give wrong results, with every ack in order.",
	Causes:  "A serialiser that loses a type or precision; a buffer that is used again too soon; a tuple changed after its emit.",
	Fault:   "The engine's, unless a component changes values that it has emitted.",
	check: func(p *pass) {
		if p.Lacking(evidence.LacksReceipts) && slices.ContainsFunc(p.Processes, func(p *evidence.Process) bool { return p.Version == 1 }) {
			p.Text = "the digests match; this version of the recorder does not say which values they leave out"
		}
		for i := range p.Each(evidence.Transfer) {
			if emit := p.Parent(i); p.is(emit, evidence.Emit) {
				if p.Shape(emit).Opaque {
					p.excuse("with values that the recorder cannot see")
				} else {
					p.Checked++
				}
				if sent, received := p.Value(emit), p.Value(i); sent != received {
					p.report(present, func() Finding {
						return found(spans(i, emit), "the values changed on their way from %s to %s: digest %016x became %016x", p.At(emit), p.At(i), sent, received)
					})
				}
			}
		}
	},
}
