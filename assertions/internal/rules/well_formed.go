package rules

var wellFormed = Rule{
	ID: "well-formed", Unit: "span", OfConsumers: true,
	Text:    "each has the attributes that the proof needs",
	Idle:    "there is no span",
	Meaning: "Every attribute has the right type and a possible value, no span follows its worker's stop or descends from itself, and no emit names a task twice.",
	Matters: "A span that cannot be read is skipped, so nothing can be proved of the run.",
	Causes:  "A recorder that gives an attribute the wrong type or value; a Collector that rewrites attributes; workers with different topologies.",
	Fault:   "The recorder's, or that of whatever changed its spans. A task named twice is the engine's.",
	atEnd:   true,
	check: func(p *pass) {
		p.Checked = p.Spans()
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
	},
}
