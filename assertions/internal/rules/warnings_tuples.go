package rules

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/words"
	"github.com/stormproof/stormproof/internal/plain"
)

// A warning that rests on an absent span is reported as a dagger, so that
// missing evidence can neither raise it nor, when it is denied, fail the run.

var untracked = Rule{
	ID: "untracked", Unit: "emit",
	Text: "a spout gave no message id, so acks, timeouts and max_pending do nothing for these",
	check: func(p *pass) {
		for e := range p.Emits() {
			if !e.IsRoot && p.RouteOf(e).Component.IsSpout() {
				p.report(present, func() Finding {
					finding := found(spans(e.Span), "%s emitted without a message id, so it hears of no ack or fail", p.At(e.Span))
					if limit := p.Topology.MaxPending; limit > 0 {
						finding.Message += fmt.Sprintf(", and the max_pending of %.0f had no effect on it", limit)
					}
					return finding
				})
			}
		}
	},
}

var unanchored = Rule{
	ID: "unanchored", Unit: "emit",
	Text: "a bolt with tracked input gave no anchor, so a failure further on is not replayed",
	check: func(p *pass) {
		if !slices.ContainsFunc(p.Routes, isUnanchored) {
			return
		}
		getsTracked := make([]bool, len(p.Topology.Components))
		for c := range p.Copies() {
			if s := p.LegOf(c).Subscription; s != nil && c.Transfer != none && p.EmitOf(c).InTree {
				getsTracked[s.Bolt.Number] = true
			}
		}
		for e := range p.Emits() {
			if route := p.RouteOf(e); isUnanchored(route) && getsTracked[route.Component.Number] {
				p.report(present, func() Finding { return found(spans(e.Span), "%s emitted without an anchor", p.At(e.Span)) })
			}
		}
	},
}

func isUnanchored(route *graph.Route) bool { return route.Anchors == 0 && route.Component.IsBolt() }

var unanswered = Rule{
	ID: "unanswered", Unit: "copy",
	Text: "a healthy bolt neither acked nor failed these, so their trees could not complete",
	check: func(p *pass) {
		for c := range p.Copies() {
			if c.Transfer == none || c.Answer != none || !p.EmitOf(c).InTree {
				continue
			}
			if host := p.Shape(c.Transfer).Process; host.State == evidence.Whole && host.EndedCleanly() && !p.DisruptedAfter(c.Transfer) {
				p.report(present, func() Finding {
					return found(spans(c.Transfer, p.EmitOf(c).Span), "%s was handed a copy, and never acked or failed it", p.At(c.Transfer))
				})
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
				return found(spans(i), "%s dropped a copy for %s, saying that %s", p.Recorder(i), p.Task(shape.Task), words.DropReason(shape.Word))
			})
		}
		if !p.Lacking(evidence.LacksDrops) {
			return
		}
		p.Text = "copies did not arrive, and this engine cannot record whether it dropped or lost them"
		for c := range p.Copies() {
			if c.Transfer == none && !c.Dropped {
				p.report(dagger, func() Finding { return found(spans(p.EmitOf(c).Span), "%s did not arrive", p.CopyOf(c)) })
			}
		}
	},
}

var givenUp = Rule{
	ID: "given-up", Unit: "message",
	Text: "the engine stopped replaying these, so they may not have been processed",
	check: func(p *pass) {
		for i := range p.Each(evidence.GiveUp) {
			p.report(present, func() Finding { return found(spans(i), "%s gave up: %s", p.At(i), words.Quoted(p.TextOf(i))) })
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
				p.report(dagger, func() Finding { return p.leftOpen(p.EmitAt(message.LastRoot)) })
			}
		}
	},
}

// leftOpen says how far a message's last attempt got.
func (p *pass) leftOpen(root *graph.Emit) Finding {
	ending := "had no outcome"
	if root.Settle != none {
		ending = words.Outcome(p.Shape(root.Settle).Word)
	}
	finding := found(spans(root.Span, root.Settle), "the last attempt by %s %s", p.At(root.Span), ending)
	if root.FullyAcked() {
		finding.Message += ", although every copy was acked"
	} else if c := p.Copy(root.Unacked); c.Answer == none {
		finding.Message += ", with no ack for " + p.CopyOf(c)
		finding.Spans = append(finding.Spans, spans(c.Transfer)...)
	}
	if p.Topology != nil && p.Topology.Timeout() == 0 {
		finding.Message += "; timeouts are off, so nothing ends such a wait"
	}
	return finding
}

var lateAcks = Rule{
	ID: "late-acks", Unit: "root",
	Text: "timed out although every copy was acked: an ack came too late, or did not reach the acker",
	check: func(p *pass) {
		for e := range p.Emits() {
			if e.Settle != none && e.FullyAcked() && p.Shape(e.Settle).Word == evidence.TimedOut {
				p.report(dagger, func() Finding {
					return found(spans(e.Settle, e.Span), "%s timed the tree out, though all of it was acked", p.At(e.Settle))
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
			if age, timed := p.Between(e.Span, e.Settle); !timed {
				p.report(untimed, func() Finding {
					return found(spans(e.Settle, e.Span), "how long %s waited cannot be told", p.At(e.Span))
				})
			} else if age > 2*p.Topology.Timeout() {
				p.report(present, func() Finding {
					return found(spans(e.Settle, e.Span), "%s waited %s to hear that the tree %s, although the timeout is %v",
						p.At(e.Span), plain.Duration(age), words.Outcome(p.Shape(e.Settle).Word), p.Topology.Timeout())
				})
			}
		}
	},
}
