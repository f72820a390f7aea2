package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/words"
)

var settleOnce = Rule{
	ID: "settle-once", Unit: "root",
	Text: "the spout heard exactly one outcome of each",
	check: func(p *pass) {
		for e := range p.Emits() {
			switch process := p.RouteOf(e).Process; {
			case !e.IsRoot:
			case e.Settle != none:
				p.Checked++
			case process.State == evidence.Lost:
				p.excuse("pending when their worker crashed")
			default:
				p.Checked++
				p.report(absentFrom(process, nil), func() Finding {
					return found(spans(e.Span), "%s emitted the tuple, and has no record of hearing whether it was acked, failed or timed out", p.At(e.Span))
				})
			}
		}
		for i, shape := range p.Each(evidence.Settle, evidence.GiveUp) {
			if root := p.EmitAt(i); shape.Op == evidence.GiveUp {
				p.checkGiveUp(i, root)
			} else if root.Settle != i {
				p.report(present, func() Finding {
					return found(spans(i, root.Settle, root.Span), "%s was told two outcomes of one attempt: that it %s, and then that it %s",
						p.At(i), words.Outcome(p.Shape(root.Settle).Word), words.Outcome(shape.Word))
				})
			}
		}
	},
}

func (p *pass) checkGiveUp(i int32, root *graph.Emit) {
	var when string
	switch {
	case !root.IsRoot:
		return
	case root.Settle == none || !p.Before(root.Settle, i):
		when = "before its last attempt had an outcome"
	case p.Shape(root.Settle).Word == evidence.Acked:
		when = "although it was acked"
	default:
		return
	}
	p.report(dagger, func() Finding {
		return found(spans(i, root.Span, root.Settle), "%s gave the message up %s", p.At(i), when)
	})
}

var maxPending = Rule{
	ID: "max-pending", Unit: "root", NeedsTopology: true,
	Text: "no spout task had more in flight than max_pending",
	check: func(p *pass) {
		limit := p.Topology.MaxPending
		if limit == 0 {
			return
		}
		pending := make([]int, p.Places.Len())
		for i, shape := range p.Each(evidence.Emit, evidence.Settle) {
			switch root := p.EmitAt(i); {
			case !root.IsRoot:
			case i == root.Span:
				p.Checked++
				if pending[shape.Place]++; float64(pending[shape.Place]) > limit {
					p.report(dagger, func() Finding {
						return found(spans(i, p.pendingBefore(i)), "with this emit, %s had %d messages waiting for an outcome, and max_pending is %.0f", p.At(i), pending[shape.Place], limit)
					})
				}
			case i == root.Settle:
				pending[p.RouteOf(root).Place]--
			}
		}
	},
}

// pendingBefore returns the last earlier root of the same task that was unsettled at a root span, or none.
func (p *pass) pendingBefore(root int32) int32 {
	for i := root - 1; i >= 0 && p.Shape(i).Process == p.Shape(root).Process; i-- {
		if p.is(i, evidence.Emit) && p.Shape(i).Place == p.Shape(root).Place {
			if e := p.EmitAt(i); e.IsRoot && (e.Settle == none || e.Settle > root) {
				return i
			}
		}
	}
	return none
}

var atLeastOnce = Rule{
	ID: "at-least-once", Unit: "message", NeedsTopology: true,
	Text: "each was acked in the end",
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
						outcome = words.Outcome(p.Shape(root.Settle).Word)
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
