package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var grouping = Rule{
	ID: "grouping", Unit: "copy", NeedsTopology: true,
	Text:    "each went to a task that its grouping allows",
	Idle:    "no copy was under a grouping that could have chosen a wrong task",
	Meaning: "Each copy goes to a task that its grouping allows; under fields, one key always goes to one task.",
	Matters: "Counts, joins and other state kept by key are split when a key reaches two tasks.",
	Causes:  "A key hashed by identity, as byte arrays and plain objects are in Java; workers that hash differently; a task list in another order.",
	Fault:   "The engine's, unless the key's own hash differs for equal values.",
	check: func(p *pass) {
		p.checkKeys()
		if !p.hasLeg(choosesByTask) {
			return
		}
		localTasks := map[*graph.Leg]int{}
		for c := range p.Copies() {
			leg := p.LegOf(c)
			if !hasChoice(leg.Subscription) {
				continue
			}
			switch tasks := leg.Subscription.Bolt.Tasks; leg.Subscription.Grouping {
			case evidence.Global:
				if p.Checked++; leg.Target != tasks[0] {
					p.report(present, func() Finding {
						return found(spans(p.EmitOf(c).Span), "%s is under a global grouping, so it belongs to the lowest task, %d", p.CopyOf(c), tasks[0])
					})
				}
			case evidence.LocalOrShuffle:
				local, known := localTasks[leg]
				if !known {
					local = localTaskPassedOver(leg)
					localTasks[leg] = local
				}
				if p.Checked++; local >= 0 {
					p.report(dagger.at(p.EmitOf(c).Span), func() Finding {
						return found(spans(p.EmitOf(c).Span), "%s left its worker under local_or_shuffle, though %s was right there", p.CopyOf(c), p.Task(tasks[local]))
					})
				}
			}
		}
	},
}

// hasChoice reports whether a bolt has tasks enough for its grouping to choose wrongly.
func hasChoice(s *evidence.Subscription) bool {
	return s != nil && (len(s.Bolt.Tasks) > 2 || len(s.Bolt.Tasks) == 2 && s.Grouping != evidence.PartialKey)
}

// choosesByTask reports whether a grouping is checked without keys.
func choosesByTask(s *evidence.Subscription) bool {
	return s != nil && (s.Grouping == evidence.Global || s.Grouping == evidence.LocalOrShuffle)
}

// hasLeg spares a look at every copy.
func (p *pass) hasLeg(like func(*evidence.Subscription) bool) bool {
	return slices.ContainsFunc(p.Routes, func(route *graph.Route) bool {
		return slices.ContainsFunc(route.Legs, func(leg *graph.Leg) bool { return like(leg.Subscription) })
	})
}

// localTaskPassedOver returns the position among the bolt's tasks of one that
// the sender has although the target is elsewhere, or -1.
func localTaskPassedOver(leg *graph.Leg) int {
	isLocal := func(task int64) bool { return leg.Route.Assignment.Host(task) == leg.Route.Process }
	if isLocal(leg.Target) {
		return -1
	}
	return slices.IndexFunc(leg.Subscription.Bolt.Tasks, isLocal)
}
