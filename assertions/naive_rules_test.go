package assertions_test

import (
	"slices"
	"time"
)

func (n *naive) judge() {
	n.present("well-formed", len(where(n.all, isWellFormed)) < len(n.all))
	for _, s := range n.sound {
		stop := first(n.by(s.Process, "stop"))
		n.present("well-formed", stop != nil && before(stop, s))
		n.dagger("placement", isOp(s, "emit", "transfer", "ack", "fail", "restore", "apply", "store") && n.hostAt(s, taskOf(s)) != s.Process)
		switch attr[string](s, "op") {
		case "emit":
			n.judgeEmit(s)
		case "transfer":
			n.judgeTransfer(s)
		case "drop":
			n.judgeDrop(s)
		case "ack", "fail":
			n.judgeCause(s, parentIDs(s), isOp(n.parent(s), "transfer"))
			n.present("answer-once", s.Parent != 0 && len(n.answers(n.copyBehind(parentIDs(s)))) > 1)
		case "apply":
			n.judgeCause(s, parentIDs(s), isOp(n.parent(s), "transfer"))
		case "settle":
			n.judgeSettle(s)
		case "stray_answer":
			n.present("answer-once", true)
		case "stray_anchor":
			n.present("anchor-order", true)
		case "give_up":
			n.judgeCause(s, parentIDs(s), n.isRoot(n.parent(s)))
			settle := first(n.endings(parentIDs(s), "settle"))
			n.dagger("settle-once", n.isRoot(n.parent(s)) && (settle == nil || !before(settle, s) || attr[string](settle, "outcome") == "acked"))
		}
	}
	n.judgeAccount()
	n.judgeState()
}

func (n *naive) judgeCause(s *span, named ids, fits bool) {
	cause := n.find(named)
	n.present("no-stray", named[1] == 0 || cause != nil && !fits)
	n.absent("no-stray", cause == nil)
	n.present("no-stray", fits && !isOp(s, "transfer", "drop") && (!before(cause, s) || taskOf(cause) != taskOf(s)))
}

func (n *naive) judgeEmit(emit *span) {
	n.judgeFanOut(emit)
	for _, anchor := range anchorIDs(emit) {
		n.judgeCause(emit, anchor, isOp(n.find(anchor), "transfer"))
		n.present("anchor-order", !n.isLive(anchor, emit))
	}
	for _, c := range copiesOf(emit) {
		tasks := n.component(c.task).Tasks
		isLocal := func(task int) bool { return n.hostAt(emit, task) == emit.Process }
		n.present("grouping", n.groupingOf(c) == "global" && c.task != slices.Min(tasks))
		n.dagger("grouping", n.groupingOf(c) == "local_or_shuffle" && !isLocal(c.task) && slices.ContainsFunc(tasks, isLocal))
		if len(n.steps(c, "transfer"))+len(n.steps(c, "drop")) == 0 {
			n.judgeMissing(emit, c.task)
		}
	}
	if n.isRoot(emit) {
		n.judgeRoot(emit)
	}
}

func (n *naive) judgeMissing(emit *span, task int) {
	switch senderLives := n.states[emit.Process] != "lost"; {
	case n.lacks("drops"):
	case n.lacks("routing"):
		n.absent("no-loss", senderLives)
	default:
		n.dagger("no-loss", len(n.laterInChannel(emit, task)) > 0)
		n.absentFrom("no-loss", senderLives, emit.Process, n.hostAt(emit, task))
	}
}

func (n *naive) judgeFanOut(emit *span) {
	_, declared := n.component(taskOf(emit)).Streams[attr[string](emit, "stream")]
	n.present("fan-out", !declared || slices.ContainsFunc(copiesOf(emit), func(c naiveCopy) bool { return n.groupingOf(c) == "" }))
	direct := 0
	for _, bolt := range n.topology.Components {
		reached := len(where(copiesOf(emit), func(c naiveCopy) bool { return slices.Contains(bolt.Tasks, c.task) }))
		switch n.subscription(emit, bolt) {
		case "", "custom":
		case "direct":
			direct += reached
		case "all":
			n.present("fan-out", reached != len(bolt.Tasks))
		default:
			n.present("fan-out", reached != 1)
		}
	}
	n.present("fan-out", direct > 1)
}

func (n *naive) judgeRoot(root *span) {
	n.absentFrom("settle-once", len(n.endings(idsOf(root), "settle")) == 0 && n.states[root.Process] != "lost", root.Process)
	pending := where(where(n.sound, n.isRoot), func(other *span) bool {
		settle := n.settleOf(other)
		return samePlace(other, root) && !before(root, other) && (settle == nil || !before(settle, root))
	})
	n.dagger("max-pending", n.topology.MaxPending > 0 && len(pending) > n.topology.MaxPending)
}

func (n *naive) judgeTransfer(transfer *span) {
	c, emit := n.copyOf(transfer), n.parent(transfer)
	n.judgeCause(transfer, c.emit, n.emitOf(c) != nil)
	n.present("no-duplicate", transfer.Parent != 0 && len(n.steps(c, "transfer")) > 1)
	if !isOp(emit, "emit") {
		return
	}
	n.present("integrity", attr[string](emit, "digest") != attr[string](transfer, "digest"))
	n.present("placement", (attr[string](transfer, "transport") == "local") != (emit.Process == transfer.Process))
	n.dagger("placement", !n.lacks("routing") && n.emitOf(c) != nil && n.hostAt(emit, c.task) != transfer.Process)
	reached := map[int]bool{}
	for _, other := range n.each("transfer") {
		otherEmit := n.parent(other)
		if !isOp(otherEmit, "emit") {
			continue
		}
		n.present("order", taskOf(other) == c.task && taskOf(otherEmit) == taskOf(emit) && before(other, transfer) && before(emit, otherEmit))
		if n.emitOf(n.copyOf(other)) != nil && attr[string](other, "key") == attr[string](transfer, "key") && n.component(taskOf(other)).ID == n.component(c.task).ID &&
			n.component(taskOf(otherEmit)).ID == n.component(taskOf(emit)).ID && attr[string](otherEmit, "stream") == attr[string](emit, "stream") {
			reached[taskOf(other)] = true
		}
	}
	n.present("grouping", n.groupingOf(c) == "fields" && len(reached) > 1 || n.groupingOf(c) == "partial_key" && len(reached) > 2)
}

func (n *naive) judgeDrop(drop *span) {
	c := n.copyOf(drop)
	emit := n.emitOf(c)
	if n.judgeCause(drop, c.emit, emit != nil); emit == nil {
		return
	}
	recorder, sender, host := drop.Process, emit.Process, n.hostAt(emit, c.task)
	if reason := attr[string](drop, "reason"); n.lacks("routing") {
		n.dagger("sound-drop", reason == "stopped" && n.endedCleanly(recorder) || reason == "link" && recorder != sender)
		return
	}
	isTrue := map[string]bool{
		"moved":   host == "" || n.hostAt(drop, c.task) != host,
		"link":    recorder == sender && host != sender,
		"stopped": !n.endedCleanly(recorder),
	}
	n.dagger("sound-drop", recorder != sender && recorder != host || !isTrue[attr[string](drop, "reason")])
	n.dagger("sound-drop", recorder == host && slices.ContainsFunc(n.laterInChannel(emit, c.task), func(s *span) bool { return before(s, drop) }))
	n.dagger("sound-drop", host == sender && len(n.steps(c, "transfer")) > 0)
}

func (n *naive) judgeSettle(settle *span) {
	root := n.parent(settle)
	n.judgeCause(settle, parentIDs(settle), n.isRoot(root))
	if n.present("settle-once", settle.Parent != 0 && len(n.endings(parentIDs(settle), "settle")) > 1); !n.isRoot(root) {
		return
	}
	receipt, fullyAcked, hasFailure := n.sumUp(root)
	matches := receipt == attr[string](settle, "receipt")
	switch attr[string](settle, "outcome") {
	case "acked":
		if n.lacks("receipts") {
			n.absent("sound-ack", !fullyAcked)
			n.judgeAckTimes(root, settle)
			break
		}
		n.present("sound-ack", matches && !fullyAcked)
		n.dagger("sound-ack", !matches && fullyAcked)
		n.absent("sound-ack", !matches && !fullyAcked)
	case "failed":
		n.absent("sound-fail", !hasFailure)
	case "timed_out":
		timeout := time.Duration(n.topology.TimeoutMS) * time.Millisecond
		n.present("sound-fail", timeout == 0 || !n.lacks("timers") && settle.Process == root.Process && settle.End-root.End < timeout-time.Millisecond)
		n.dagger("sound-fail", !n.lacks("receipts") && fullyAcked && matches)
	case "abandoned":
		n.dagger("sound-fail", n.endedCleanly(settle.Process) && !n.upset(root, settle))
	}
}
