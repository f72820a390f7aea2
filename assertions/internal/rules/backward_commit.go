package rules

var backwardCommit = Rule{
	ID: "backward-commit", Unit: "commit", OfConsumers: true,
	Text:    "moved the position back, so finished records may be delivered again",
	Meaning: "A reader committed a lower offset than it had committed or resumed at before.",
	Matters: "Nothing is lost, but the next reader does again what was finished.",
	Causes:  "Commits from several goroutines that race; a commit that is retried after a later one.",
	Fault:   "That of the spout or consumer which committed.",
	atEnd:   true,
	check: func(p *pass) {
		for _, partition := range p.Partitions {
			for _, reader := range partition.Readers {
				for _, pair := range reader.Backward {
					p.report(basis{unbroken: reader.Process}, func() Finding {
						return found(spans(pair.Later, pair.Earlier), "%s, after it had been at %d", p.Mark(pair.Later), p.Offset(pair.Earlier))
					})
				}
			}
		}
	},
}
