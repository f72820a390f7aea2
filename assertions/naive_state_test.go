package assertions_test

import (
	"cmp"
	"slices"
)

func outcomeOf(s *span) string { return attr[string](s, "outcome") }
func revisionOf(s *span) int   { return attr[int](s, "revision") }

func (n *naive) applies(c naiveCopy) []*span {
	return where(n.each("apply"), func(s *span) bool { return n.copyBehind(parentIDs(s)) == c })
}

func (n *naive) effect(c naiveCopy) string { return outcomeOf(first(n.applies(c))) }

func (n *naive) ackOf(c naiveCopy) *span {
	if answer := first(n.answers(c)); isOp(answer, "ack") {
		return answer
	}
	return nil
}

func (n *naive) handled(c naiveCopy) bool {
	return len(n.steps(c, "transfer")) > 0 && (n.effect(c) == "" || n.effect(c) == "applied")
}

// copiesFor returns a bolt's copies in the tree of a root, or for nil in the whole run.
func (n *naive) copiesFor(bolt naiveComponent, root *span) (copies []naiveCopy) {
	var all []naiveCopy
	if root != nil {
		all = n.tree(root)
	}
	for _, emit := range where(n.each("emit"), func(*span) bool { return root == nil }) {
		all = append(all, copiesOf(emit)...)
	}
	for _, c := range all {
		if slices.Contains(bolt.Tasks, c.task) && n.groupingOf(c) != "" && !slices.Contains(copies, c) {
			copies = append(copies, c)
		}
	}
	return copies
}

// nextStore returns the store that follows a span in its life, or nil.
func (n *naive) nextStore(s *span) *span {
	next := first(where(n.each("restore", "store"), func(later *span) bool { return samePlace(s, later) && before(s, later) }))
	if isOp(next, "store") {
		return next
	}
	return nil
}

func (n *naive) lives(task int) []*span {
	lives := where(n.each("restore"), func(s *span) bool { return taskOf(s) == task })
	slices.SortStableFunc(lives, func(a, b *span) int {
		return cmp.Or(attr[int](a, "life")-attr[int](b, "life"), cmp.Compare(a.End, b.End))
	})
	return lives
}

func (n *naive) inherits(task int) bool { return outcomeOf(first(n.lives(task))) == "inherited" }

// naiveChain is what became of the stores of a task.
type naiveChain struct {
	cut, sure map[*span]bool
	broken    bool
}

func (n *naive) chain(task int) naiveChain {
	c := naiveChain{cut: map[*span]bool{}, sure: map[*span]bool{}}
	for _, apply := range where(n.each("apply"), func(s *span) bool { return outcomeOf(s) == "applied" }) {
		if store, ack := n.nextStore(apply), n.ackOf(n.copyBehind(parentIDs(apply))); store != nil && ack != nil && before(store, ack) {
			c.sure[store] = true
		}
	}
	var surviving []*span
	for i, restore := range n.lives(task) {
		for len(surviving) > 0 && revisionOf(surviving[len(surviving)-1]) > revisionOf(restore) {
			last := surviving[len(surviving)-1]
			c.cut[last], c.broken, surviving = true, c.broken || c.sure[last], surviving[:len(surviving)-1]
		}
		if len(surviving) > 0 {
			c.sure[surviving[len(surviving)-1]] = true
		}
		if len(surviving) == 0 || !same(surviving[len(surviving)-1], restore, "revision", "digest") {
			empty := revisionOf(restore) == 0 && attr[string](restore, "digest") == "0000000000000000"
			c.broken = c.broken || i > 0 || !empty && outcomeOf(restore) != "inherited"
			c.sure[restore], surviving = true, append(surviving, restore)
		}
		for store := n.nextStore(restore); store != nil; store = n.nextStore(store) {
			c.sure[store], surviving = c.sure[store] || n.nextStore(store) != nil, append(surviving, store)
		}
	}
	return c
}

// survives says whether the final state surely has an apply, and whether it may.
func (n *naive) survives(apply *span) (surely, perhaps bool) {
	if outcomeOf(apply) != "applied" || n.nextStore(apply) == nil {
		return false, false
	}
	c, store := n.chain(taskOf(apply)), n.nextStore(apply)
	return c.sure[store] && !c.cut[store], !c.cut[store]
}

func (n *naive) judgeState() {
	for _, bolt := range n.topology.Components {
		if bolt.KeyedState {
			n.judgeKept(bolt)
			n.judgeApplied(bolt)
		}
		if bolt.Stateful {
			n.judgeMemory(bolt)
			n.judgeHandled(bolt)
		}
		if bolt.KeyedState || bolt.Stateful {
			n.judgeLoose(bolt)
		}
	}
}

func (n *naive) judgeKept(bolt naiveComponent) {
	for _, c := range n.copiesFor(bolt, nil) {
		if ack, apply := n.ackOf(c), first(n.applies(c)); ack != nil {
			n.dagger("state-kept", apply == nil || !before(apply, ack) || outcomeOf(apply) == "applied" && (n.nextStore(apply) == nil || !before(n.nextStore(apply), ack)))
		}
	}
	for _, store := range n.each("store") {
		n.dagger("state-kept", !slices.ContainsFunc(n.each("restore", "store"), func(s *span) bool { return n.nextStore(s) == store && revisionOf(s)+1 == revisionOf(store) }))
	}
	for _, task := range bolt.Tasks {
		n.dagger("state-kept", n.chain(task).broken)
		lives := n.lives(task)
		n.unknown("state-kept", len(slices.CompactFunc(slices.Clone(lives), func(a, b *span) bool { return same(a, b, "life") })) < len(lives))
	}
}

func (n *naive) judgeMemory(bolt naiveComponent) {
	var work []*span
	for _, c := range where(n.copiesFor(bolt, nil), n.handled) {
		if !n.tracked()[n.emitOf(c)] {
			work = append(work, first(n.steps(c, "transfer")))
		} else if n.ackOf(c) != nil {
			work = append(work, n.ackOf(c))
		}
	}
	for _, s := range work {
		n.present("state-kept", n.disrupted(s) || slices.ContainsFunc(work, func(o *span) bool { return taskOf(o) == taskOf(s) && o.Process != s.Process }))
		gone := n.states[s.Process] == "lost" || n.stopReason(s.Process) == "left"
		n.unknown("state-kept", gone)
		n.dagger("state-kept", gone && slices.ContainsFunc(n.each("stop"), func(stop *span) bool {
			return attr[string](stop, "reason") != "left" && !slices.Contains([]string{"", s.Process}, n.hostAt(stop, taskOf(s)))
		}))
	}
}
