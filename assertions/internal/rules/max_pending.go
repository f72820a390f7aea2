package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var maxPending = Rule{
	ID: "max-pending", Unit: "root", NeedsTopology: true,
	Text:    "no spout task had more in flight than max_pending",
	Idle:    "no spout task emitted more roots than max_pending",
	Meaning: "No spout task has more messages waiting for an outcome than max_pending.",
	Matters: "The limit bounds memory, and keeps queues short enough for trees to finish before their timeout.",
	Causes:  "Checking the limit once for each call of a spout that emits several times; replays that bypass it.",
	Fault:   "The engine's.",
	check: func(p *pass) {
		if !slices.ContainsFunc(p.Processes, func(p *evidence.Process) bool { return p.Topology != nil && p.Topology.MaxPending > 0 }) {
			p.Idle = "max_pending is 0, which switches the limit off"
			return
		}
		pending, emitted := make([]int, p.Places.Len()), make([]int, p.Places.Len())
		for number, shape := range p.Shapes {
			if shape.Op == evidence.Settle && p.Retired(number) > 0 {
				emitted[shape.Place] += p.Retired(number)
			}
		}
		for i, shape := range p.Whole().Each(evidence.Emit, evidence.Settle) {
			switch root := p.EmitAt(i); {
			case !root.IsRoot:
			case i == root.Span:
				limit := p.Limits(i).MaxPending
				if !p.IsNext(i, shape.Process) {
					limit = 0
				}
				if emitted[shape.Place]++; limit > 0 && float64(emitted[shape.Place]) > limit {
					p.Checked++
				}
				if pending[shape.Place]++; limit > 0 && float64(pending[shape.Place]) > limit {
					p.report(dagger.at(i), func() Finding {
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
