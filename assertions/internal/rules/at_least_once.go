package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var atLeastOnce = Rule{
	ID: "at-least-once", Unit: "message", NeedsTopology: true,
	Text:    "each was acked in the end",
	Meaning: "When a run finishes, each message was acked or was given up on record.",
	Matters: "This is the promise that no message is lost in silence.",
	Causes:  "A failed or timed-out message that is never replayed; a run that ends while a replay is owed.",
	Fault:   "The engine's, or the spout's if it does its own replays.",
	check: func(p *pass) {
		if !p.ranToItsEnd() {
			return
		}
		if p.Count(evidence.GiveUp) > 0 {
			p.Text = "each was acked in the end, or given up on record"
		}
		for _, message := range p.Messages.All() {
			if !message.Closed && p.mayBeForgotten(message) {
				p.excuse("of a spout that is not durable and that moved, crashed or had an error")
			} else if p.Checked++; !message.Closed {
				p.report(dagger, func() Finding {
					root := p.EmitAt(message.LastRoot)
					outcome := "has no recorded outcome"
					if root.Settle != none {
						outcome = OutcomeText(p.Shape(root.Settle).Word)
					}
					return found(spans(root.Span, root.Settle), "the last attempt by %s %s and was not replayed; the run finished with the message neither acked nor given up. If the spout does its own replays, it is the part of the engine to mend", p.At(root.Span), outcome)
				})
			}
		}
	},
}

// ranToItsEnd reports whether every message should have been seen through.
func (p *pass) ranToItsEnd() (finished bool) {
	for _, process := range p.Processes {
		if process.Ended == evidence.Aborted {
			return false
		}
		finished = finished || process.Ended == evidence.Finished
	}
	return finished
}

// mayBeForgotten reports whether a spout that is not durable lost its memory of the message.
func (p *pass) mayBeForgotten(message *graph.Message) bool {
	route := p.RouteOf(p.EmitAt(message.LastRoot))
	gone := route.Process.State == evidence.Lost || route.Process.Ended == evidence.Left
	return !route.IsDurable() && (gone || p.DisruptedAfter(message.LastRoot))
}
