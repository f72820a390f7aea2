package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/plain"
)

var crashed = Rule{
	ID: "crashed", Unit: "process",
	Text:    "died without stopping; what was recorded until then is all here",
	Meaning: "A worker died without stopping.",
	Matters: "Its state is gone, and rules excuse the tuples that it had in flight.",
	Causes:  "A kill, a lack of memory, or a panic outside any task. Its log may say which.",
	Fault:   "The spans cannot tell.",
	check: func(p *pass) {
		for _, process := range p.Processes {
			if process.State == evidence.Lost {
				p.report(present, func() Finding {
					return found(spans(process.Start), "%s died after recording %s", process.Name(), plain.Count(process.Spans, "span"))
				})
			}
		}
	},
}
