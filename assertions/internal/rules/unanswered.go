package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var unanswered = Rule{
	ID: "unanswered", Unit: "copy",
	Text:    "a bolt that ran on to the end neither acked nor failed these, so their trees could not complete",
	Meaning: "A bolt that ran on to the end neither acked nor failed a copy of a tracked tuple.",
	Matters: "Its tree times out and is replayed, or with no timeout stays pending and fills max_pending.",
	Causes:  "A path through the bolt that skips the ack, such as a filter or a window that discards late tuples.",
	Fault:   "The bolt's.",
	// The newest of each task stands for those that are let go before it is known how their worker ends.
	hold: func(p *pass, hold func(int32)) {
		newest := map[int32]int32{}
		for c := range p.Copies() {
			if c.Answer != none || c.Transfer == none || !p.EmitOf(c).InTree {
				continue
			}
			if to := p.Shape(c.Transfer); c.Transfer < to.Process.Horizon() && !to.Process.Over() && !p.DisruptedAfter(c.Transfer) {
				newest[to.Place] = max(newest[to.Place], c.Transfer)
			}
		}
		for _, transfer := range newest {
			hold(transfer)
		}
	},
	check: func(p *pass) {
		for c := range p.Copies() {
			if c.Transfer == none || c.Answer != none || !p.EmitOf(c).InTree {
				continue
			}
			if host := p.Shape(c.Transfer).Process; host.State == evidence.Whole && host.EndedCleanly() && !p.DisruptedAfter(c.Transfer) {
				p.report(p.unlessLetGo(), func() Finding {
					if trouble := p.ErrorOver(c); trouble != none {
						return found(spans(c.Transfer, p.EmitOf(c).Span, trouble), "%s was handed a copy, and never acked or failed it; it had an error: %s", p.At(c.Transfer), Whole(p.TextOf(trouble)))
					}
					return found(spans(c.Transfer, p.EmitOf(c).Span), "%s was handed a copy, and never acked or failed it", p.At(c.Transfer))
				})
			}
		}
	},
}
