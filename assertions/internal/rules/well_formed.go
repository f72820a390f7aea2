package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/contract"
)

var wellFormed = Rule{
	ID: "well-formed", Unit: "span",
	Text:    "each has the attributes that the proof needs",
	Idle:    "there is no span",
	Meaning: "Every span has the attributes that a proof needs, none follows its worker's stop or descends from itself, and no emit names a task twice.",
	Matters: "A span that cannot be read is skipped, so nothing can be proved of the run.",
	Causes:  "A recorder that leaves an attribute out or gives it the wrong type; a limit on attributes in the SDK or the Collector; workers with different topologies.",
	Fault:   "The recorder's, or that of whatever changed its spans. A task named twice is the engine's.",
	check: func(p *pass) {
		p.Checked = int(p.Len())
		for _, flaw := range p.Flaws {
			p.report(present, func() Finding {
				if shape := p.Shape(flaw.Span); shape.RepeatsTarget {
					return found(spans(flaw.Span), "%s addressed one tuple to the same task twice: its emit span %s", p.At(flaw.Span), shape.Flaw)
				}
				finding := found(spans(flaw.Span), "%s %s", p.Named(flaw.Span), flaw.Problem)
				if stop := p.Shape(flaw.Span).Process.Stop; stop != none && p.Before(stop, flaw.Span) {
					finding.Spans = append(finding.Spans, stop)
				}
				return finding.by(Recorder)
			})
		}
		if p.Topology != nil {
			return
		}
		for i, shape := range p.Each(evidence.Settle) {
			if shape.Word.NeedsReceipt() && !shape.HasReceipt {
				p.report(dagger, func() Finding {
					return found(spans(i), "%s has no %s, and no start says whether the engine records any", p.Named(i), contract.AttrReceipt)
				})
			}
		}
	},
}
