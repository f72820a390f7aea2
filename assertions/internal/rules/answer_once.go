package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var answerOnce = Rule{
	ID: "answer-once", Unit: "answer",
	Text:    "no bolt acked or failed a copy twice",
	Idle:    "no bolt acked or failed a copy",
	Meaning: "A bolt acks or fails each copy at most once, and nothing that it was not handed.",
	Matters: "In Storm two acks cancel each other, so the tree never completes and is replayed.",
	Causes:  "A wrapper or library that acks by itself, beside the bolt's own ack; an ack after a fail; an ack of a heartbeat, which kills the worker on Storm.",
	Fault:   "The bolt's, unless the engine handed it the copy twice.",
	check: func(p *pass) {
		for i := range p.Each(evidence.StrayAnswer) {
			p.Checked++
			p.report(present, func() Finding {
				return found(spans(i), "%s acked or failed something that it did not hold, which on Storm kills the worker: %s", p.At(i), Whole(p.TextOf(i))).by(Bolt)
			})
		}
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
