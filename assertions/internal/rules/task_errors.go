package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var taskErrors = Rule{
	ID: "task-errors", Unit: "error",
	Text:    "a task's code panicked, reported an error or was stuck, or its child process died",
	Meaning: "A task's code panicked, reported an error or was stuck, or its child process died.",
	Matters: "If the task was restarted, its state and the tuples that it held may be gone.",
	Causes:  "An input that the code does not expect; a child that was killed for missing heartbeats. The report quotes the reason.",
	Fault:   "The component's, or the engine's if it killed a child that was only busy.",
	check: func(p *pass) {
		seen := map[[2]int32]bool{}
		for i, shape := range p.Whole().Each(evidence.Error) {
			key := [2]int32{shape.Place, p.TextNumber(i)}
			switch {
			case !p.Has(i):
			case seen[key] && (p.Closing() || len(p.Proved.Examples) > 0): // a repeat makes no example
				p.report(present, nil)
			default:
				p.report(present, func() Finding { return found(spans(i), "%s", p.ErrorText(i)) })
			}
			seen[key] = true
		}
	},
}

// ErrorText tells an error span.
func (t Teller) ErrorText(span int32) string {
	if t.Shape(span).Word == evidence.Restarted {
		return t.At(span) + " was restarted after an error: " + Whole(t.TextOf(span))
	}
	return t.At(span) + " had an error: " + Whole(t.TextOf(span))
}
