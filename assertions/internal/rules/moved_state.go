package rules

import (
	"maps"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var movedState = Rule{
	ID: "moved-state", Unit: "task",
	Text:    "got keyed or global tuples in two processes, so state kept in memory is split",
	Meaning: "A task under a fields or global grouping got tuples in two processes, and its bolt declares no state.",
	Matters: "Whatever it kept in memory is split between them.",
	Causes:  "A crash, a restart or a rebalance that moved the task.",
	Fault:   "Nobody's, but a bolt that has state should use keyed state, or say stateful: true to have its own judged (docs/state.md).",
	atEnd:   true,
	check: func(p *pass) {
		firsts := p.firstKeyed()
		for _, task := range slices.Sorted(maps.Keys(firsts)) {
			if len(firsts[task]) < 2 {
				continue
			}
			one, other := firsts[task][0], firsts[task][1]
			p.report(present, func() Finding {
				return found(spans(one, other), "%s got tuples on %s and on %s", p.Task(task), p.Recorder(one), p.Recorder(other))
			})
		}
	},
	hold: func(p *pass, hold func(int32)) {
		for _, transfers := range p.firstKeyed() {
			for _, i := range transfers[:min(len(transfers), 2)] {
				hold(i)
			}
		}
	},
}

// firstKeyed returns each task's first transfer under a fields or global grouping in each process.
func (p *pass) firstKeyed() map[int64][]int32 {
	seen := make([]bool, p.Places.Len())
	for place := range p.Places.Len() { // declared state is left to state-kept
		seen[place] = p.Topology.Component(p.Places.At(place).Task).HasState()
	}
	firsts := map[int64][]int32{}
	if !p.hasLeg(splitsState) {
		return nil
	}
	for i, shape := range p.Each(evidence.Transfer) {
		if seen[shape.Place] {
			continue
		}
		if leg := p.LegOf(p.CopyAt(i)); leg != nil && splitsState(leg.Subscription) {
			seen[shape.Place], firsts[shape.Task] = true, append(firsts[shape.Task], i)
		}
	}
	return firsts
}

func splitsState(s *evidence.Subscription) bool {
	return s != nil && (s.Grouping == evidence.Fields || s.Grouping == evidence.Global)
}
