package assertions_test

import "slices"

// hasRequired reports whether a span has all that its op always has.
func hasRequired(s *span) bool {
	required := map[string][]string{
		"emit": {"task", "stream", "targets", "digest"}, "transfer": {"task", "transport", "digest"}, "ack": {"task"}, "settle": {"task", "outcome"},
		"restore": {"task", "life", "revision", "digest"}, "apply": {"task", "outcome"}, "store": {"task", "revision", "digest"},
	}[attr[string](s, "op")]
	if isOp(s, "fail", "drop", "give_up", "error", "stray_answer", "stray_anchor", "burst", "refusal") {
		required = []string{"task", "reason"}
	}
	return !slices.ContainsFunc(required, func(name string) bool { return !has(s, name) })
}

func (n *naive) setAside(lacks func(*span) bool) {
	n.sound = where(n.sound, func(s *span) bool { return !lacks(s) })
}

// setAsideWanting leaves out the spans that others show to have lost an attribute, or a part of one.
func (n *naive) setAsideWanting() {
	isBolt := func(s *span) bool { return n.component(taskOf(s)).Kind == "bolt" }
	untracked := func(s *span) bool {
		return isOp(s, "emit") && !has(s, "message_id") && !has(s, "anchors") && !isBolt(s)
	}
	if slices.ContainsFunc(n.each("settle", "give_up"), func(s *span) bool { return untracked(n.parent(s)) }) {
		n.setAside(untracked)
	}
	n.setAside(func(s *span) bool {
		parent := first(where(n.all, func(other *span) bool { return idsOf(other) == parentIDs(s) }))
		return isOp(s, "emit") && s.Parent != 0 && !has(s, "anchors") && (isOp(parent, "transfer") || parent == nil && isBolt(s))
	})
	n.setAside(func(s *span) bool {
		return isOp(s, "error") && !has(s, "outcome") && attr[int](first(n.by(s.Process, "start")), "contract") > 1
	})
	n.setAside(func(s *span) bool {
		return isOp(s, "settle") && !has(s, "receipt") && !n.lacks("receipts") && slices.Contains([]string{"acked", "timed_out"}, attr[string](s, "outcome"))
	})
	var cutAt []int
	for _, s := range n.each("transfer", "drop") {
		if emit := n.parent(s); isOp(emit, "emit") && n.couldAlsoGoTo(emit, taskOf(s)) {
			cutAt = append(cutAt, len(attr[[]int](emit, "targets")))
		}
	}
	n.setAside(func(s *span) bool {
		return isOp(s, "emit") && slices.Contains(cutAt, len(attr[[]int](s, "targets"))) &&
			slices.ContainsFunc([]int{spout, near, far, sink}, func(task int) bool { return n.couldAlsoGoTo(s, task) })
	})
	n.setAside(func(s *span) bool {
		return isOp(s, "transfer") && !has(s, "key") && slices.Contains([]string{"fields", "partial_key"}, n.groupingOf(n.copyOf(s)))
	})
}

// couldAlsoGoTo reports whether an emit's grouping allows a further target.
func (n *naive) couldAlsoGoTo(emit *span, task int) bool {
	grouping := n.subscription(emit, n.component(task))
	return grouping != "" && !slices.ContainsFunc(attr[[]int](emit, "targets"), func(target int) bool {
		return target == task || grouping != "all" && grouping != "custom" && n.component(target).ID == n.component(task).ID
	})
}

// missesAJournal looks for the signs of a process that nobody names.
func (n *naive) missesAJournal() bool {
	if !n.lacks("routing") || slices.ContainsFunc(n.sound, func(s *span) bool { return has(s, "peers") }) {
		return false
	}
	tracked := n.tracked()
	return slices.ContainsFunc(n.each("transfer"), func(s *span) bool { return s.Parent != 0 && n.parent(s) == nil }) ||
		slices.ContainsFunc(n.each("emit"), func(emit *span) bool {
			return (!tracked[emit] || n.isRoot(emit) && n.acked(emit)) && slices.ContainsFunc(n.tree(emit), func(c naiveCopy) bool {
				return len(n.steps(c, "transfer"))+len(n.steps(c, "drop")) == 0
			})
		})
}
