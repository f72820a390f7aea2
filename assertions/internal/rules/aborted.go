package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var aborted = Rule{
	ID: "aborted", Unit: "process",
	Text:    "stopped with work in flight",
	Meaning: "A worker ended the run with work in flight.",
	Matters: "The verdict covers only what happened until then, and at-least-once is not checked.",
	Causes:  "An error under on_error: stop; a drain that ran out of time; a second interrupt.",
	Fault:   "That of whatever ended the run. The worker's log says what did.",
	check: func(p *pass) {
		for _, process := range p.Processes {
			if process.Ended == evidence.Aborted {
				p.report(present, func() Finding { return found(spans(process.Stop), "%s aborted", process.Name()) })
			}
		}
	},
}
