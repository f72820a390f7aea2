package graph

import (
	"iter"
	"maps"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// Refused yields the emits that the engine did not take from a spout that is not durable. Each is an open message.
func (g *Graph) Refused() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, shape := range g.Each(evidence.Refusal) {
			if spout := g.Topology.Component(shape.Task); (spout == nil || !spout.Durable) && !yield(i) {
				return
			}
		}
	}
}

// Unrecorded returns the tasks whose last work may have gone without a span, with
// nobody known to send it again: a spout that was cut off with a record in hand,
// and any task with emits outside every tree that died with its journal's buffer.
func (g *Graph) Unrecorded() (places []evidence.Place) {
	if g.Topology == nil {
		return nil
	}
	emitsLoose, resends := map[*evidence.Component]bool{}, g.resendingSpouts()
	if g.someCrashed {
		for c := range g.Loose() {
			emitsLoose[g.LegOf(c).Route.Component] = true
		}
	}
	for _, p := range g.Processes {
		held := g.tasksEverOf(p)
		for _, task := range slices.Sorted(maps.Keys(held)) {
			c, died := g.Topology.Component(task), held[task].atEnd && p.State == evidence.Lost
			// Storm lets a spout finish its call before it moves.
			cutOff := died || held[task].restarted || !g.Lacking(evidence.LacksRouting) && (held[task].moved || p.Ended == evidence.Left)
			if c != nil && died && emitsLoose[c] || c.IsSpout() && cutOff && !resends[c.ID] {
				places = append(places, evidence.Place{Process: p, Task: task})
			}
		}
	}
	return places
}

type tenure struct{ atEnd, moved, restarted bool }

func (g *Graph) tasksEverOf(p *evidence.Process) map[int64]tenure {
	held := map[int64]tenure{}
	for _, assign := range p.Assigns {
		assignment := g.AssignmentAt(assign)
		for task, t := range held {
			if assignment.Host(task) != p {
				held[task] = tenure{moved: true, restarted: t.restarted}
			}
		}
		for _, task := range assignment.Tasks(p) {
			held[task] = tenure{atEnd: true, moved: held[task].moved, restarted: g.restarted[evidence.Place{Process: p, Task: task}]}
		}
	}
	return held
}

// resendingSpouts are durable, or were seen to send a message again that a task had not failed when it was cut off.
func (g *Graph) resendingSpouts() map[string]bool {
	resends := map[string]bool{}
	for _, c := range g.Topology.Components {
		resends[c.ID] = c.Durable && g.HasUniqueIDs(c) || g.past.resends[c.ID]
	}
	for m := range g.Recalled() {
		if route := g.RouteOf(g.EmitAt(m.LastRoot)); m.recalled.reprise && (g.sentBefore(m) != route.Process || m.recalled.restarted) {
			resends[route.Component.ID] = true
		}
	}
	for roots := range g.Replayed() {
		for i, later := range roots[1:] {
			earlier := g.EmitAt(roots[i])
			if earlier.Settle != None && slices.Contains([]evidence.Word{evidence.Failed, evidence.TimedOut}, g.Shape(earlier.Settle).Word) {
				continue
			}
			if spout := g.RouteOf(earlier).Component; g.HasUniqueIDs(spout) && (g.Shape(later).Process != g.RouteOf(earlier).Process || g.RestartBetween(earlier.Span, later) != None) {
				resends[spout.ID] = true
			}
		}
	}
	return resends
}
