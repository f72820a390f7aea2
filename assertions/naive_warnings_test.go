package assertions_test

import (
	"slices"
	"time"
)

// warnings returns those that are proved.
func (n *naive) warnings() map[string]bool {
	raised := map[string]bool{}
	warn := func(id string, found bool) {
		if found {
			raised[id] = true
		}
	}
	for op, id := range map[string]string{"drop": "dropped", "give_up": "given-up", "error": "task-errors", "burst": "burst"} {
		warn(id, len(n.each(op)) > 0)
	}
	warn("crashed", n.someCrashed())
	warn("aborted", n.someStopped("aborted"))
	tracked, sent, getsTracked := n.tracked(), map[string]bool{}, map[string]bool{}
	for _, emit := range n.each("emit") {
		subscribed := slices.ContainsFunc(n.topology.Components, func(bolt naiveComponent) bool { return n.subscription(emit, bolt) != "" })
		warn("unrouted", tracked[emit] && subscribed && len(copiesOf(emit)) == 0)
		warn("untracked", n.component(taskOf(emit)).Kind == "spout" && !n.isRoot(emit))
		for _, c := range copiesOf(emit) {
			bolt, transfer := n.component(c.task).ID, first(n.steps(c, "transfer"))
			sent[bolt], getsTracked[bolt] = true, getsTracked[bolt] || tracked[emit] && transfer != nil && n.groupingOf(c) != ""
			warn("dropped", n.complete && n.lacks("drops") && transfer == nil)
			warn("unanswered", tracked[emit] && transfer != nil && len(n.answers(c)) == 0 &&
				n.states[transfer.Process] == "whole" && n.endedCleanly(transfer.Process) && !n.disrupted(transfer))
		}
	}
	for _, emit := range n.each("emit") {
		component := n.component(taskOf(emit))
		warn("unanchored", component.Kind == "bolt" && attr[int](emit, "anchors") == 0 && getsTracked[component.ID])
	}
	for _, bolt := range n.topology.Components {
		warn("starved", n.complete && len(n.each("transfer")) > 0 && len(bolt.Inputs) > 0 && !sent[bolt.ID])
	}
	patience := 2 * time.Duration(n.topology.TimeoutMS) * time.Millisecond
	if n.lacks("timers") {
		patience += patience / 2
	}
	for _, root := range where(n.sound, n.isRoot) {
		settle := n.settleOf(root)
		warn("late-acks", n.complete && attr[string](settle, "outcome") == "timed_out" && n.fullyAcked(root))
		warn("overdue", patience > 0 && settle != nil && settle.Process == root.Process && settle.End-root.End > patience)
	}
	for _, m := range n.standings() {
		warn("reused-ids", n.complete && n.promisesUnique(m.last) && !m.unique)
		warn("open-messages", n.complete && !m.acked && !m.givenUp && !n.owesReplay(m))
	}
	stateful := where(n.each("transfer"), func(s *span) bool {
		bolt := n.component(taskOf(s))
		return !bolt.KeyedState && !bolt.Stateful && slices.Contains([]string{"fields", "global"}, n.groupingOf(n.copyOf(s)))
	})
	for _, a := range stateful {
		warn("moved-state", slices.ContainsFunc(stateful, func(b *span) bool { return taskOf(a) == taskOf(b) && a.Process != b.Process }))
	}
	return raised
}
