package assertions_test

import (
	"fmt"
	"maps"
	"slices"
)

// counts is a multiset.
type counts map[string]int

func (a counts) within(b counts) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(a)), func(key string) bool { return a[key] > b[key] })
}

func (n *naive) tuple(emit *span) string {
	return fmt.Sprintln(n.component(taskOf(emit)).ID, emit.Attributes["stream"], emit.Attributes["digest"])
}

func (n *naive) count(copies []naiveCopy) counts {
	bag := counts{}
	for _, c := range copies {
		key := n.tuple(n.emitOf(c))
		if grouping := n.groupingOf(c); grouping == "all" || grouping == "custom" {
			key += fmt.Sprint(c.task)
		}
		bag[key]++
	}
	return bag
}

func (n *naive) outputs(c naiveCopy) []*span {
	return where(n.each("emit"), func(emit *span) bool {
		return slices.ContainsFunc(anchorIDs(emit), func(anchor ids) bool { return n.copyBehind(anchor) == c && n.isLive(anchor, emit) })
	})
}

func (n *naive) countOutputs(copies []naiveCopy) counts {
	bag := counts{}
	for _, c := range copies {
		for _, emit := range where(n.outputs(c), func(emit *span) bool { return len(copiesOf(emit)) > 0 }) {
			bag[n.tuple(emit)]++
		}
	}
	return bag
}

func (n *naive) leadsTo(from, to naiveComponent, hops int) bool {
	return hops > 0 && slices.ContainsFunc(n.topology.Components, func(next naiveComponent) bool {
		return slices.ContainsFunc(next.Inputs, func(in struct{ From, Stream, Grouping string }) bool { return in.From == from.ID }) &&
			(next.ID == to.ID || n.leadsTo(next, to, hops-1))
	})
}

func (n *naive) isWholeFor(bolt naiveComponent, root *span) bool {
	return !slices.ContainsFunc(n.tree(root), func(c naiveCopy) bool {
		cutShort := (n.effect(c) == "stale" || n.effect(c) == "inherited") && len(n.outputs(c)) == 0
		return n.leadsTo(n.component(c.task), bolt, len(n.topology.Components)) && (n.ackOf(c) == nil || outcomeOf(n.ackOf(c)) == "rejected" || cutShort)
	})
}

func (n *naive) isLetter(root *span) bool {
	return n.component(taskOf(root)).DeadLetter == attr[string](root, "stream")
}

func (n *naive) accepted(root *span) bool {
	return n.done(root) && !n.isLetter(root) && !slices.ContainsFunc(n.tree(root), func(c naiveCopy) bool { return outcomeOf(n.ackOf(c)) == "rejected" })
}

func (n *naive) isJoined(emit *span) bool {
	return emit != nil && (attr[int](emit, "anchors") > 1 || has(emit, "anchors") && n.isJoined(n.emitOf(n.copyBehind(parentIDs(emit)))))
}

func (n *naive) kept(c naiveCopy) bool {
	surely, _ := n.survives(first(n.applies(c)))
	return surely
}

// alikes returns the other messages of which one may be the replay, or the first attempt.
func (n *naive) alikes(m *naiveMessage) []*naiveMessage {
	continues := func(a, b *naiveMessage) bool {
		aDone, bDone := slices.ContainsFunc(a.roots, n.done), slices.ContainsFunc(b.roots, n.done)
		return same(a.last(), b.last(), "task", "message_id", "stream", "digest") ||
			!aDone && bDone && (same(a.last(), b.last(), "message_id") || same(a.last(), b.last(), "digest")) ||
			!slices.ContainsFunc(a.roots, n.acked) && slices.ContainsFunc(b.roots, n.acked) && same(a.last(), b.last(), "digest")
	}
	return where(n.messages(), func(o *naiveMessage) bool {
		return !m.unique && o.last() != m.last() && (continues(m, o) || continues(o, m))
	})
}

// attemptsWith counts the trees of a message in which a bolt has such a copy.
func (n *naive) attemptsWith(bolt naiveComponent, m *naiveMessage, such func(naiveCopy) bool) int {
	return len(where(m.roots, func(root *span) bool { return slices.ContainsFunc(n.copiesFor(bolt, root), such) }))
}

func (n *naive) perhapsTwice(bolt naiveComponent, m *naiveMessage, such func(naiveCopy) bool) bool {
	return n.attemptsWith(bolt, m, such) > 0 && slices.ContainsFunc(n.alikes(m), func(o *naiveMessage) bool { return n.attemptsWith(bolt, o, such) > 0 })
}

func (n *naive) mayHandleTwice(bolt naiveComponent) bool {
	return slices.ContainsFunc(n.messages(), func(m *naiveMessage) bool {
		return n.attemptsWith(bolt, m, n.handled) > 1 || n.perhapsTwice(bolt, m, n.handled)
	})
}

func (n *naive) judgeHandled(bolt naiveComponent) {
	n.unknown("applied-once", n.mayHandleTwice(bolt))
	for _, m := range n.messages() {
		n.dagger("applied-once", n.attemptsWith(bolt, m, func(c naiveCopy) bool { return n.handled(c) && n.ackOf(c) != nil }) > 1)
	}
}

func (n *naive) looseFor(bolt naiveComponent) []naiveCopy {
	tracked := n.tracked()
	return where(n.copiesFor(bolt, nil), func(c naiveCopy) bool { return !tracked[n.emitOf(c)] && len(n.steps(c, "transfer")) > 0 })
}

func (n *naive) mayResend(task, hops int) bool {
	return hops > 0 && (n.mayHandleTwice(n.component(task)) || len(n.lives(task)) > 1 ||
		slices.ContainsFunc(n.looseFor(n.component(task)), func(c naiveCopy) bool { return c.task == task && n.mayResend(taskOf(n.emitOf(c)), hops-1) }))
}

func (n *naive) judgeLoose(bolt naiveComponent) {
	for _, c := range n.looseFor(bolt) {
		resent := n.mayResend(taskOf(n.emitOf(c)), sink)
		n.unknown("applied-once", resent)
		n.dagger("applied-once", !resent && (n.effect(c) == "repeated" || n.effect(c) == "stale"))
	}
}

func (n *naive) judgeApplied(bolt naiveComponent) {
	for _, task := range bolt.Tasks {
		said := func(word string) bool {
			return len(where(n.each("store"), func(s *span) bool { return taskOf(s) == task && outcomeOf(s) == word })) > 0
		}
		n.unknown("applied-once", said("unmatched") || said("awaiting") && !said("matched"))
	}
	for _, apply := range n.each("apply") {
		n.dagger("applied-once", outcomeOf(apply) == "inherited" && isOp(n.parent(apply), "transfer") && !n.inherits(taskOf(apply)))
	}
	for _, c := range n.copiesFor(bolt, nil) {
		kept := 0
		for i, apply := range n.applies(c) {
			surely, perhaps := n.survives(apply)
			if n.unknown("applied-once", i > 0 && perhaps); surely {
				kept++
			}
		}
		n.dagger("applied-once", kept > 1)
	}
	for _, m := range n.messages() {
		alike := len(n.alikes(m)) > 0
		n.unknown("applied-once", n.perhapsTwice(bolt, m, n.kept))
		if !slices.ContainsFunc(m.roots, n.done) && !slices.ContainsFunc(m.roots, n.givenUp) {
			n.finding(!alike, slices.ContainsFunc(m.roots, func(root *span) bool {
				return n.acked(root) && slices.ContainsFunc(n.tree(root), func(c naiveCopy) bool { return n.effect(c) == "stale" })
			}))
		}
		n.judgeAttempts(bolt, where(m.roots, n.isLetter), alike)
		n.judgeAttempts(bolt, where(m.roots, func(root *span) bool { return !n.isLetter(root) }), alike)
	}
}

func (n *naive) finding(provable, found bool) {
	n.unknown("applied-once", found)
	n.dagger("applied-once", found && provable)
}

func (n *naive) judgeAttempts(bolt naiveComponent, roots []*span, alike bool) {
	var all []naiveCopy
	sent, inherited := map[*span]counts{}, counts{}
	for _, root := range roots {
		copies := n.copiesFor(bolt, root)
		all, sent[root] = append(all, copies...), n.count(copies)
		for key, times := range n.count(where(copies, func(c naiveCopy) bool { return n.effect(c) == "inherited" })) {
			inherited[key] = max(inherited[key], times)
		}
	}
	held, atMost := n.count(where(all, n.kept)), n.count(where(all, func(c naiveCopy) bool {
		_, perhaps := n.survives(first(n.applies(c)))
		return perhaps
	}))
	for key, times := range inherited {
		held[key], atMost[key] = held[key]+times, atMost[key]+times
	}
	whole := where(roots, func(root *span) bool { return n.isWholeFor(bolt, root) })
	differs := func(least, most counts) bool {
		return len(roots) > 0 && !slices.ContainsFunc(roots, func(root *span) bool { return least.within(sent[root]) }) ||
			slices.ContainsFunc(where(roots, n.accepted), func(root *span) bool {
				return !sent[root].within(most) || slices.Contains(whole, root) && !least.within(sent[root])
			})
	}
	varies := slices.ContainsFunc(whole, func(w *span) bool {
		return slices.ContainsFunc(roots, func(root *span) bool { return !sent[root].within(sent[w]) })
	})
	opaque := func(c naiveCopy) bool { return has(n.emitOf(c), "opaque") }
	provable := !alike && !varies && !slices.ContainsFunc(all, func(c naiveCopy) bool { return n.isJoined(n.emitOf(c)) }) &&
		(len(roots) == 1 || len(whole) > 0 && !slices.ContainsFunc(all, opaque))
	n.finding(provable, differs(held, atMost))
	if n.finding(false, differs(atMost, held)); differs(atMost, held) {
		return
	}
	for _, root := range where(roots, n.accepted) {
		copies, isWhole := n.copiesFor(bolt, root), slices.Contains(whole, root)
		n.finding(false, slices.ContainsFunc(copies, func(c naiveCopy) bool { return opaque(c) && n.effect(c) == "repeated" }))
		n.finding(false, !isWhole && len(where(bolt.Tasks, n.inherits)) < len(bolt.Tasks))
		n.finding(provable, isWhole && !n.countOutputs(where(all, n.kept)).within(n.countOutputs(copies)))
	}
}
