package assertions_test

import (
	"cmp"
	"encoding/json"
	"slices"
)

func samePlace(a, b *span) bool { return a.Process == b.Process && taskOf(a) == taskOf(b) }

func same(a, b *span, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return a.Attributes[name] != b.Attributes[name] })
}

func (n *naive) unknown(rule string, found bool) {
	if found && n.marks[rule] == "" {
		n.marks[rule] = "?"
	}
}

func (n *naive) lacks(what string) bool {
	return slices.ContainsFunc(n.each("start"), func(start *span) bool {
		lacks := attr[[]string](start, "lacks")
		return slices.Contains(lacks, what) || what == "timers" && attr[int](start, "contract") == 1 && slices.Contains(lacks, "receipts")
	})
}

func (n *naive) versionAt(s *span) int { return attr[int](first(n.by(s.Process, "start")), "contract") }

// declares reads a flag of a root's spout.
func (n *naive) declares(root *span, flag string) bool {
	var topology struct{ Components []map[string]any }
	if err := json.Unmarshal([]byte(attr[string](first(n.each("start")), "topology")), &topology); err != nil {
		panic(err)
	}
	return slices.ContainsFunc(topology.Components, func(c map[string]any) bool { return c["id"] == n.component(taskOf(root)).ID && c[flag] == true })
}

func (n *naive) someStopped(reason string) bool {
	return slices.ContainsFunc(n.each("stop"), func(s *span) bool { return n.stopReason(s.Process) == reason })
}

func (n *naive) someCrashed() bool {
	return slices.ContainsFunc(n.all, func(s *span) bool { return n.states[s.Process] == "lost" })
}

func (n *naive) finished() bool { return n.someStopped("finished") && !n.someStopped("aborted") }

func (n *naive) settleOf(root *span) *span { return first(n.endings(idsOf(root), "settle")) }
func (n *naive) acked(root *span) bool     { return attr[string](n.settleOf(root), "outcome") == "acked" }
func (n *naive) givenUp(root *span) bool   { return len(n.endings(idsOf(root), "give_up")) > 0 }

func (n *naive) fullyAcked(root *span) bool {
	_, fully, _ := n.sumUp(root)
	return fully
}

func (n *naive) done(root *span) bool {
	return n.fullyAcked(root) && !slices.ContainsFunc(n.tree(root), func(c naiveCopy) bool { return n.effect(c) == "stale" })
}

func (n *naive) restarts(s, of *span) bool {
	outcome := attr[string](s, "outcome")
	return isOp(s, "error") && samePlace(s, of) && (outcome == "restarted" || outcome != "continued" && !n.lacks("routing"))
}

func (n *naive) upset(root, later *span) bool {
	return slices.ContainsFunc(n.sound, func(s *span) bool {
		return before(root, s) && (before(s, later) || s.Process < later.Process) && (isOp(s, "assign") || n.restarts(s, root))
	})
}

func (n *naive) disrupted(after *span) bool {
	return slices.ContainsFunc(n.sound, func(s *span) bool {
		return before(after, s) && (isOp(s, "assign") && n.hostAt(s, taskOf(after)) != s.Process || n.restarts(s, after))
	})
}

func (n *naive) rootsBeside(root *span) []*span {
	return where(n.sound, func(s *span) bool { return n.isRoot(s) && n.component(taskOf(s)).ID == n.component(taskOf(root)).ID })
}

// breaksPromise reports whether the spout of a root gave an id to two messages.
func (n *naive) breaksPromise(root *span) bool {
	last := map[string]*span{}
	for _, b := range n.rootsBeside(root) {
		a := last[attr[string](b, "message_id")]
		last[attr[string](b, "message_id")] = b
		if a == nil || same(a, b, "stream", "digest") {
			continue
		}
		settle := n.settleOf(a)
		if a.Process != b.Process && taskOf(a) != taskOf(b) {
			if b.End < a.End {
				a, b = b, a
			}
			if settle = n.settleOf(a); settle != nil && (n.acked(a) || settle.End > b.End) {
				return true
			}
		}
		if (taskOf(a) != taskOf(b) || !n.declares(a, "durable")) && n.acked(a) && n.acked(b) ||
			a.Process == b.Process && settle != nil && !n.upset(a, b) && (n.acked(a) || slices.Index(n.all, settle) > slices.Index(n.all, b) || taskOf(a) != taskOf(b) && settle.End > b.End) {
			return true
		}
	}
	return false
}

func (n *naive) promisesUnique(root *span) bool {
	return n.declares(root, "durable") || n.declares(root, "unique_ids")
}

type naiveMessage struct {
	roots  []*span
	unique bool
}

func (m *naiveMessage) last() *span { return m.roots[len(m.roots)-1] }

func (n *naive) messages() (messages []*naiveMessage) {
	unique := map[string]bool{}
	for _, root := range where(n.sound, n.isRoot) {
		spout := n.component(taskOf(root)).ID
		if _, known := unique[spout]; !known {
			unique[spout] = n.promisesUnique(root) && !n.breaksPromise(root)
		}
		continued := where(messages, func(m *naiveMessage) bool {
			last, settle := m.last(), n.settleOf(m.last())
			if unique[spout] {
				return n.component(taskOf(last)).ID == spout && same(last, root, "message_id")
			}
			return samePlace(last, root) && same(last, root, "message_id", "stream", "digest") && !has(last, "opaque") && !has(root, "opaque") &&
				settle != nil && slices.Index(n.all, settle) < slices.Index(n.all, root) && !n.acked(last) && !n.givenUp(last)
		})
		if len(continued) == 0 {
			messages = append(messages, &naiveMessage{[]*span{root}, unique[spout]})
			continue
		}
		m := slices.MinFunc(continued, func(a, b *naiveMessage) int {
			return slices.Index(n.all, n.settleOf(a.last())) - slices.Index(n.all, n.settleOf(b.last()))
		})
		m.roots = append(m.roots, root)
	}
	for _, m := range messages {
		slices.SortStableFunc(m.roots, func(a, b *span) int { return cmp.Compare(a.End, b.End) })
	}
	return messages
}

// standing is all that the account asks of a message.
type standing struct {
	last                                *span
	done, acked, givenUp, alike, unique bool
}

func (n *naive) standings() (list []standing) {
	for _, m := range n.messages() {
		list = append(list, standing{
			last: m.last(), unique: m.unique, done: slices.ContainsFunc(m.roots, n.done),
			acked: slices.ContainsFunc(m.roots, n.acked), givenUp: slices.ContainsFunc(m.roots, n.givenUp),
		})
	}
	for i, m := range list {
		list[i].alike = !m.unique && !m.done && slices.ContainsFunc(list, func(other standing) bool {
			return other.done && n.component(taskOf(other.last)).ID == n.component(taskOf(m.last)).ID &&
				(same(other.last, m.last, "message_id") || same(other.last, m.last, "digest"))
		})
	}
	return list
}

func (n *naive) classOf(m standing) string {
	switch {
	case m.done:
		return "done"
	case m.acked && n.someCrashed():
		return "open"
	case m.givenUp && n.versionAt(m.last) == 2, (m.givenUp || n.finished()) && !m.alike:
		return "lost"
	}
	return "open"
}

// owesReplay reports whether the engine should have seen an unacked message through.
func (n *naive) owesReplay(m standing) bool {
	forgotten := n.states[m.last.Process] == "lost" || n.stopReason(m.last.Process) == "left" || n.disrupted(m.last)
	return n.finished() && !n.declares(m.last, "own_replay") && (n.declares(m.last, "durable") || !forgotten) &&
		!m.alike && (!m.done || m.unique || n.versionAt(m.last) != 1)
}

// tracked returns the emits that are in some tree.
func (n *naive) tracked() map[*span]bool {
	tracked := map[*span]bool{}
	for grew := true; grew; {
		grew = false
		for _, emit := range n.each("emit") {
			if !tracked[emit] && (n.isRoot(emit) || slices.ContainsFunc(anchorIDs(emit), func(anchor ids) bool {
				return n.isLive(anchor, emit) && tracked[n.emitOf(n.copyBehind(anchor))]
			})) {
				tracked[emit], grew = true, true
			}
		}
	}
	return tracked
}

func (n *naive) classOfLoose(emit *span, c naiveCopy) string {
	transfer, answer := first(n.steps(c, "transfer")), first(n.answers(c))
	switch {
	case transfer == nil && len(n.steps(c, "drop")) == 0 && !n.lacks("routing") && n.states[n.hostAt(emit, c.task)] == "lost":
		return "open"
	case transfer == nil:
		return "lost"
	case answer == nil && (!n.endedCleanly(transfer.Process) || n.disrupted(transfer)), attr[string](answer, "outcome") == "restarted" && isOp(answer, "fail"):
		return "open"
	case answer == nil && slices.ContainsFunc(n.sound, func(s *span) bool {
		return isOp(s, "ack", "fail") && n.component(taskOf(s)).ID == n.component(c.task).ID || isOp(s, "error") && samePlace(s, transfer) && before(transfer, s)
	}):
		return "open"
	case isOp(answer, "fail"):
		return "lost"
	}
	return "done"
}

// classes counts messages, and then copies outside every tree.
func (n *naive) classes() (messages, loose map[string]int) {
	messages, loose = map[string]int{}, map[string]int{}
	for _, m := range n.standings() {
		messages[n.classOf(m)]++
	}
	messages["open"] += len(where(n.each("refusal"), func(s *span) bool { return !n.declares(s, "durable") }))
	tracked := n.tracked()
	for _, emit := range where(n.each("emit"), func(emit *span) bool { return !tracked[emit] }) {
		for _, c := range copiesOf(emit) {
			loose[n.classOfLoose(emit, c)]++
		}
	}
	return messages, loose
}

func (n *naive) judgeAccount() {
	for _, m := range n.standings() {
		n.dagger("at-least-once", !m.acked && !m.givenUp && n.owesReplay(m))
	}
	messages, loose := n.classes()
	n.dagger("nothing-lost", messages["lost"]+loose["lost"] > 0)
	n.unknown("nothing-open", messages["open"]+loose["open"] > 0 || n.someStopped("aborted") || n.mayHaveDiedUnrecorded())
}

// resends reports whether the spout of a task is known to send again what it had in hand.
func (n *naive) resends(task *span) bool {
	if !n.promisesUnique(task) || n.breaksPromise(task) {
		return false
	}
	return n.declares(task, "durable") || slices.ContainsFunc(n.messages(), func(m *naiveMessage) bool {
		for i, later := range m.roots[1:] {
			earlier := m.roots[i]
			restarted := slices.ContainsFunc(n.sound, func(s *span) bool { return n.restarts(s, earlier) && before(earlier, s) && before(s, later) })
			if outcome := attr[string](n.settleOf(earlier), "outcome"); outcome != "failed" && outcome != "timed_out" && (restarted || earlier.Process != later.Process) &&
				n.component(taskOf(earlier)).ID == n.component(taskOf(task)).ID {
				return true
			}
		}
		return false
	})
}

func (n *naive) mayHaveDiedUnrecorded() bool {
	tracked := n.tracked()
	for _, assign := range n.each("assign") {
		process, assigns := assign.Process, n.by(assign.Process, "assign")
		for _, task := range assignmentIn(assign)[process] {
			here, component := cloned(assign).Set("task", task), n.component(task)
			died := n.states[process] == "lost" && n.hostAt(assigns[len(assigns)-1], task) == process
			restarted := slices.ContainsFunc(n.sound, func(s *span) bool { return n.restarts(s, here) })
			moved := n.stopReason(process) == "left" || slices.ContainsFunc(assigns, func(s *span) bool { return before(assign, s) && n.hostAt(s, task) != process })
			loose := slices.ContainsFunc(n.each("emit"), func(emit *span) bool {
				return slices.Contains(component.Tasks, taskOf(emit)) && !tracked[emit] && len(copiesOf(emit)) > 0
			})
			if died && loose || component.Kind == "spout" && (died || restarted || moved && !n.lacks("routing")) && !n.resends(here) {
				return true
			}
		}
	}
	return false
}

// account returns done, lost and open for messages and for loose copies, and then each bolt's repeats.
func (n *naive) account() (figures []int) {
	messages, loose := n.classes()
	for _, classes := range []map[string]int{messages, loose} {
		if !n.complete {
			classes["open"], classes["lost"] = classes["open"]+classes["lost"], 0
		}
		figures = append(figures, classes["done"], classes["lost"], classes["open"])
	}
	replayed := where(n.messages(), func(m *naiveMessage) bool { return len(m.roots) > 1 })
	for _, bolt := range where(n.topology.Components, func(c naiveComponent) bool { return c.Kind == "bolt" }) {
		handled := func(root *span) bool { return slices.ContainsFunc(n.copiesFor(bolt, root), n.handled) }
		figures = append(figures, len(where(replayed, func(m *naiveMessage) bool { return len(where(m.roots, handled)) > 1 })))
	}
	return figures
}
