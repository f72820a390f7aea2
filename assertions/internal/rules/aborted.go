package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var aborted = Rule{
	ID: "aborted", Unit: "process",
	Text:    "stopped because the run was aborted",
	Meaning: "A worker ended the run with work in flight.",
	Matters: "The verdict covers only what happened until then, so nothing-open is unknown.",
	Causes:  "An error under on_error: stop; a drain that ran out of time; a second interrupt.",
	Fault:   "That of whatever ended the run. The report quotes the cause.",
	atEnd:   true,
	check: func(p *pass) {
		for _, process := range p.Processes {
			if process.Ended == evidence.Aborted {
				p.report(present, func() Finding {
					return found(spans(process.Stop), "%s aborted%s", process.Name(), p.CauseOf(process.Stop))
				})
			}
		}
	},
}

// CauseOf reads like `: "a second interrupt"`, or is "" for a stop that gives no cause.
func (t Teller) CauseOf(stop int32) string {
	if t.TextNumber(stop) == none {
		return ""
	}
	return ": " + Whole(t.TextOf(stop))
}
