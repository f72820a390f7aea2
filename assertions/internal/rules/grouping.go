package rules

import (
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/flat"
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
		if !slices.ContainsFunc(p.Routes, choosesByTask) {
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
					p.report(dagger, func() Finding {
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

// choosesByTask reports whether a route has a grouping that is checked without keys.
func choosesByTask(route *graph.Route) bool {
	return slices.ContainsFunc(route.Legs, func(leg *graph.Leg) bool {
		return leg.Subscription != nil && (leg.Subscription.Grouping == evidence.Global || leg.Subscription.Grouping == evidence.LocalOrShuffle)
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

// keyHistory has a transfer for each of the first two tasks that a key reached.
type keyHistory struct {
	first, second int32
	reported      bool
}

// checkKeys reports a key once, since the spans cannot say which of its tasks is the right one.
func (p *pass) checkKeys() {
	keys := flat.NewPairs(p.Texts())
	var histories flat.List[keyHistory]
	for i, shape := range p.Each(evidence.Transfer) {
		leg := p.LegOf(p.CopyAt(i))
		if leg == nil || !leg.Subscription.IsKeyed() || !hasChoice(leg.Subscription) {
			continue
		}
		p.Checked++
		number, isNew := keys.Add(p.TextNumber(i), leg.Subscription.Number)
		if isNew {
			histories.Append(keyHistory{first: i, second: none})
		}
		switch h := histories.At(number); {
		case h.reported, p.Shape(h.first).Task == shape.Task, h.second != none && p.Shape(h.second).Task == shape.Task:
		case leg.Subscription.Grouping == evidence.Fields:
			h.reported = true
			p.report(present, func() Finding {
				return found(spans(i, h.first), "%s reached %s, and also %s with %s; a fields grouping keeps a key on one task",
					KeyName(p.TextOf(i)), p.At(i), p.At(h.first), p.Tuple(h.first))
			})
		case h.second == none:
			h.second = i
		default:
			h.reported = true
			p.report(present, func() Finding {
				return found(spans(i, h.first, h.second), "%s reached %s, and also %s and %s; a partial_key grouping keeps a key on two tasks",
					KeyName(p.TextOf(i)), p.At(i), p.At(h.first), p.At(h.second))
			})
		}
	}
}

// KeyName reads like `the key "x"`, or says that only its hash was recorded.
func KeyName(recorded string) string {
	if hash, hashed := strings.CutPrefix(recorded, "#"); hashed {
		return "the key whose hash is " + Quoted(hash)
	}
	return "the key " + Quoted(recorded)
}
