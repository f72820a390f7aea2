package rules

import (
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var soundDrop = Rule{
	ID: "sound-drop", Unit: "drop",
	Text:    "each had a true reason",
	Idle:    "no copy was dropped",
	Meaning: "The engine drops a copy only for a true reason: its task moved, a link broke or a worker stopped.",
	Matters: "A false reason passes a loss off as an accident.",
	Causes:  "Shedding load when a queue is full; routing by a stale assignment.",
	Fault:   "The engine's.",
	check: func(p *pass) {
		if p.Count(evidence.Drop) > 0 && p.Lacking(evidence.LacksRouting) {
			p.Text = "none gives a false reason, as far as that shows without hosts"
		}
		for i, newest := range p.drops() {
			c := p.CopyAt(i)
			p.Checked++
			if problem := p.dropProblem(i, c, newest); problem != nil {
				p.report(dagger.at(i), func() Finding {
					return found(spans(i, p.EmitOf(c).Span), "%s dropped %s, claiming that %s; but %s", p.Recorder(i), p.CopyOf(c), DropReason(p.Shape(i).Word), problem())
				})
			}
		}
	},
	hold: func(p *pass, hold func(int32)) {
		for i, newest := range p.drops() {
			if p.dropProblem(i, p.CopyAt(i), newest) != nil {
				hold(newest)
			}
		}
	},
}

// drops yields each drop of a known copy, and the last emit of its channel whose copy the host had transferred by then.
func (p *pass) drops() iter.Seq2[int32, int32] {
	return func(yield func(int32, int32) bool) {
		if p.Count(evidence.Drop) == 0 {
			return
		}
		newest := slices.Repeat([]int32{none}, int(p.Channels))
		for i, shape := range p.Whole().Each(evidence.Transfer, evidence.Drop) {
			c := p.CopyAt(i)
			switch leg := p.LegOf(c); {
			case leg == nil:
			case shape.Op == evidence.Drop:
				if p.Has(i) && !yield(i, newest[leg.Channel]) {
					return
				}
			case shape.Process == leg.Host:
				newest[leg.Channel] = max(newest[leg.Channel], p.EmitOf(c).Span)
			}
		}
	}
}

// dropProblem returns the wording of what is wrong with drop span i, or nil.
func (p *pass) dropProblem(i int32, c *graph.Copy, newestArrived int32) func() string {
	says := func(text string) func() string { return func() string { return text } }
	leg, drop := p.LegOf(c), p.Shape(i)
	recorder, sender, host := drop.Process, leg.Route.Process, leg.Host
	switch {
	case drop.Word == evidence.Stopped && recorder.EndedCleanly():
		return says("it ended normally, with nothing in flight")
	case drop.Word == evidence.Link && recorder != sender:
		return says("only the sender can give a copy up for a broken link")
	case p.Lacking(evidence.LacksRouting):
		return nil
	case recorder != sender && recorder != host:
		return says("it neither sent the copy nor was to receive it")
	case drop.Word == evidence.Link && host == sender:
		return says("the copy had no link to cross")
	case drop.Word == evidence.Moved && host != nil && p.AssignmentAt(i).Host(leg.Target) == host:
		return func() string { return "the task had not moved: its assignment still gave it to " + host.Name() }
	case host == sender && c.Transfer != none:
		return says("the copy never left that worker and was also handed to the bolt")
	case recorder == host && newestArrived > p.EmitOf(c).Span:
		return says("it had already handed over a later copy between the same two tasks")
	}
	return nil
}
