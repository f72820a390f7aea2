package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var taskErrors = Rule{
	ID: "task-errors", Unit: "error",
	Text:    "a task's code panicked, or its child process died",
	Meaning: "A task's code panicked, or its child process died.",
	Matters: "The task's state and the tuples that it held may be gone.",
	Causes:  "An input that the code does not expect; a child that was killed for missing heartbeats. The report quotes the reason.",
	Fault:   "The component's, or the engine's if it killed a child that was only busy.",
	check: func(p *pass) {
		for i := range p.Each(evidence.Error) {
			p.report(present, func() Finding { return found(spans(i), "%s had an error: %s", p.At(i), Quoted(p.TextOf(i))) })
		}
	},
}
