package rules

import "github.com/stormproof/stormproof/assertions/internal/evidence"

// A warning that rests on an absent span is reported as a dagger, so that
// missing evidence can neither raise it nor, when it is denied, fail the run.

var untracked = Rule{
	ID: "untracked", Unit: "emit",
	Text: "a spout gave no message id, so acks, timeouts and max_pending do nothing for these",
	check: func(p *pass) {
		for e := range p.Emits() {
			if !e.IsRoot && p.RouteOf(e).Component.IsSpout() {
				p.report(present, func() Finding { return found(spans(e.Span), "%s emitted without a message id", p.at(e.Span)) })
			}
		}
	},
}

var unanchored = Rule{
	ID: "unanchored", Unit: "emit",
	Text: "a bolt with tracked input gave no anchor, so a failure further on is not replayed",
	check: func(p *pass) {
		if p.Topology == nil {
			return
		}
		getsTracked := make([]bool, len(p.Topology.Components))
		for c := range p.Copies() {
			if s := p.LegOf(c).Subscription; s != nil && c.Transfer != none && p.EmitOf(c).InTree {
				getsTracked[s.Bolt.Number] = true
			}
		}
		for e := range p.Emits() {
			if route := p.RouteOf(e); route.Anchors == 0 && route.Component.IsBolt() && getsTracked[route.Component.Number] {
				p.report(present, func() Finding { return found(spans(e.Span), "%s emitted without an anchor", p.at(e.Span)) })
			}
		}
	},
}

var unanswered = Rule{
	ID: "unanswered", Unit: "copy",
	Text: "a healthy bolt neither acked nor failed these, so their trees could not complete",
	check: func(p *pass) {
		for c := range p.Copies() {
			if c.Transfer == none || c.Answer != none || !p.EmitOf(c).InTree {
				continue
			}
			if host := p.Shape(c.Transfer).Process; host.State == evidence.Whole && host.EndedCleanly() && !p.DisruptedAfter(c.Transfer) {
				p.report(present, func() Finding { return found(spans(c.Transfer), "%s was never answered", p.copyOf(c)) })
			}
		}
	},
}

var dropped = Rule{
	ID: "dropped", Unit: "drop",
	Text: "copies given up because a task moved, a link broke or a worker stopped; some may have arrived all the same",
	check: func(p *pass) {
		for i, shape := range p.Each(evidence.Drop) {
			p.report(present, func() Finding {
				return found(spans(i), "%s dropped a copy for %s, for the reason %q", p.recorder(i), p.task(shape.Task), shape.Word)
			})
		}
		if !p.Lacking(evidence.LacksDrops) {
			return
		}
		p.Text = "copies did not arrive, and this engine cannot record whether it dropped or lost them"
		for c := range p.Copies() {
			if c.Transfer == none && !c.Dropped {
				p.report(dagger, func() Finding { return found(spans(p.EmitOf(c).Span), "%s did not arrive", p.copyOf(c)) })
			}
		}
	},
}

var givenUp = Rule{
	ID: "given-up", Unit: "message",
	Text: "the engine stopped replaying these, so they may not have been processed",
	check: func(p *pass) {
		for i := range p.Each(evidence.GiveUp) {
			p.report(present, func() Finding { return found(spans(i), "%s gave up: %s", p.at(i), quoted(p.TextOf(i))) })
		}
	},
}

var openMessages = Rule{
	ID: "open-messages", Unit: "message",
	Text: "neither acked nor given up, because the run or their spout ended early",
	check: func(p *pass) {
		ranToItsEnd := p.ranToItsEnd()
		for _, message := range p.Messages.All() {
			if !message.Closed && (!ranToItsEnd || p.mayBeForgotten(message)) {
				p.report(dagger, func() Finding {
					return found(spans(message.LastRoot), "%s emitted it, and it was left open", p.at(message.LastRoot))
				})
			}
		}
	},
}

var lateAcks = Rule{
	ID: "late-acks", Unit: "root",
	Text: "timed out although every copy was acked, so a replay repeats the work",
	check: func(p *pass) {
		for e := range p.Emits() {
			if e.Settle != none && e.FullyAcked() && p.Shape(e.Settle).Word == evidence.TimedOut {
				p.report(dagger, func() Finding {
					return found(spans(e.Settle, e.Span), "%s timed the tree out, though all of it was acked", p.at(e.Settle))
				})
			}
		}
	},
}

var overdue = Rule{
	ID: "overdue", Unit: "root",
	Text: "the spout heard the outcome after more than twice the timeout",
	check: func(p *pass) {
		if p.Topology == nil || p.Topology.Timeout() == 0 {
			return
		}
		for e := range p.Emits() {
			if e.Settle == none || p.Shape(e.Settle).Process != p.RouteOf(e).Process {
				continue
			}
			if age, timed := p.between(e.Span, e.Settle); !timed {
				p.report(untimed, func() Finding {
					return found(spans(e.Settle, e.Span), "how long %s waited cannot be told", p.at(e.Span))
				})
			} else if age > 2*p.Topology.Timeout() {
				p.report(present, func() Finding {
					return found(spans(e.Settle, e.Span), "%s waited %v; the timeout is %v", p.at(e.Span), age, p.Topology.Timeout())
				})
			}
		}
	},
}
