package rules

import "github.com/stormproof/stormproof/assertions/internal/evidence"

var anchorOrder = Rule{
	ID: "anchor-order", Unit: "anchor",
	Text:    "no bolt anchored a tuple to an input that it had answered",
	Idle:    "no emit was anchored",
	Meaning: "A bolt anchors new tuples to an input only before it acks or fails that input.",
	Matters: "The acker cannot track such a tuple, so the spout may hear \"acked\" although it is lost.",
	Causes:  "Acking first and emitting second; automatic anchoring after a fail; emitting later from another thread.",
	Fault:   "The bolt's, unless the engine handed it the copy twice.",
	check: func(p *pass) {
		for i := range p.Each(evidence.StrayAnchor) {
			p.Checked++
			p.report(present, func() Finding {
				return found(spans(i), "%s anchored an emit to something that it did not hold, which on Storm kills the worker: %s", p.At(i), Whole(p.TextOf(i))).by(Bolt)
			})
		}
		for e := range p.Emits() {
			for c, live := range p.AnchoredCopies(e.Span) {
				if p.Checked++; !live {
					p.report(present, func() Finding {
						if !p.anchoredToParentOf(e.Span, c.Answer) {
							return found(spans(e.Span, c.Answer), "%s anchored an emit to a copy that it had answered, because it was handed that copy twice", p.At(e.Span))
						}
						return found(spans(e.Span, c.Answer, c.Transfer),
							"%s anchored an emit to an input after its %s of that input, so the acker could not track the new tuple; emit first, then answer",
							p.At(e.Span), p.Shape(c.Answer).Name).by(Bolt)
					})
				}
			}
		}
	},
}

// anchoredToParentOf reports whether an emit's anchor is the very transfer that was answered.
func (p *pass) anchoredToParentOf(emit, answer int32) bool {
	answered := p.ParentRef(answer)
	for ref := range p.Anchors(emit) {
		if ref == answered {
			return true
		}
	}
	return false
}
