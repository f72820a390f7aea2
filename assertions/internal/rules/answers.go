package rules

import "github.com/stormproof/stormproof/assertions/internal/evidence"

var answerOnce = Rule{
	ID: "answer-once", Unit: "answer",
	Text: "no bolt acked or failed a copy twice",
	check: func(p *pass) {
		for i, shape := range p.Each(evidence.Ack, evidence.Fail) {
			p.Checked++
			if first := p.CopyAt(i).Answer; first != i {
				p.report(present, func() Finding {
					if p.ParentID(first) != p.ParentID(i) {
						return found(spans(i, first), "%s answered a copy twice, because it was handed that copy twice", p.At(i))
					}
					return found(spans(i, first, p.CopyAt(i).Transfer), "%s answered one copy twice: %s, and then %s", p.At(i), p.Shape(first).Name, shape.Name).by(Bolt)
				})
			}
		}
	},
}

var anchorOrder = Rule{
	ID: "anchor-order", Unit: "anchor",
	Text: "no bolt anchored a tuple to an input that it had answered",
	check: func(p *pass) {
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
