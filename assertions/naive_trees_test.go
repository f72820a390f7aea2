package assertions_test

import (
	"fmt"
	"math/big"
	"slices"
)

// naiveCopy is an emit and a task or, if unknown is set, whatever copy the absent transfer with those ids had.
type naiveCopy struct {
	emit    ids
	task    int
	unknown bool
}

// copyOf takes a transfer or a drop.
func (n *naive) copyOf(s *span) naiveCopy { return naiveCopy{emit: parentIDs(s), task: taskOf(s)} }

func (n *naive) copyBehind(transfer ids) naiveCopy {
	if s := n.find(transfer); isOp(s, "transfer") {
		return n.copyOf(s)
	}
	return naiveCopy{emit: transfer, unknown: true}
}

func copiesOf(emit *span) (copies []naiveCopy) {
	for _, task := range attr[[]int](emit, "targets") {
		copies = append(copies, naiveCopy{emit: idsOf(emit), task: task})
	}
	return copies
}

// emitOf returns nil unless a present emit has the copy.
func (n *naive) emitOf(c naiveCopy) *span {
	if emit := n.find(c.emit); isOp(emit, "emit") && slices.Contains(copiesOf(emit), c) {
		return emit
	}
	return nil
}

// steps returns a copy's transfers or drops.
func (n *naive) steps(c naiveCopy, op string) []*span {
	return where(n.sound, func(s *span) bool { return parentIDs(s) == c.emit && isOp(s, op) && n.copyOf(s) == c })
}

func (n *naive) answers(c naiveCopy) []*span {
	return where(n.each("ack", "fail"), func(s *span) bool { return n.copyBehind(parentIDs(s)) == c })
}

func (n *naive) isLive(anchor ids, emit *span) bool {
	answer := first(n.answers(n.copyBehind(anchor)))
	return answer == nil || !before(answer, emit)
}

// tree returns a copy once for each path that leads to it from emit.
func (n *naive) tree(emit *span) (copies []naiveCopy) {
	for _, c := range copiesOf(emit) {
		copies = append(copies, c)
		for _, below := range n.each("emit") {
			for _, anchor := range anchorIDs(below) {
				if n.copyBehind(anchor) == c && n.isLive(anchor, below) {
					copies = append(copies, n.tree(below)...)
				}
			}
		}
	}
	return copies
}

func (n *naive) sumUp(root *span) (receipt string, fullyAcked, hasFailure bool) {
	sum, fullyAcked := new(big.Int), true
	for _, c := range n.tree(root) {
		answer := first(n.answers(c))
		if isOp(answer, "ack") {
			sum.Add(sum, new(big.Int).SetUint64(answer.ID))
		}
		fullyAcked = fullyAcked && isOp(answer, "ack") && len(n.steps(c, "transfer")) > 0
		hasFailure = hasFailure || isOp(answer, "fail") || len(n.steps(c, "drop")) > 0
	}
	return fmt.Sprintf("%016x", sum.Mod(sum, big.NewInt(1<<61-1))), fullyAcked, hasFailure
}

func (n *naive) component(task int) naiveComponent {
	for _, component := range n.topology.Components {
		if slices.Contains(component.Tasks, task) {
			return component
		}
	}
	return naiveComponent{}
}

func (n *naive) isRoot(s *span) bool {
	return isOp(s, "emit") && has(s, "message_id") && n.component(taskOf(s)).Kind != "bolt"
}

// endings returns a root's settles or give_ups.
func (n *naive) endings(root ids, op string) []*span {
	return where(n.each(op), func(s *span) bool { return parentIDs(s) == root })
}

// subscription returns the grouping by which a bolt takes an emit's stream, or "".
func (n *naive) subscription(emit *span, bolt naiveComponent) string {
	for _, input := range bolt.Inputs {
		if input.From == n.component(taskOf(emit)).ID && input.Stream == attr[string](emit, "stream") {
			return input.Grouping
		}
	}
	return ""
}

func (n *naive) groupingOf(c naiveCopy) string {
	if emit := n.emitOf(c); emit != nil {
		return n.subscription(emit, n.component(c.task))
	}
	return ""
}

// laterInChannel returns the transfers of the later copies of a copy's channel.
func (n *naive) laterInChannel(emit *span, task int) []*span {
	return where(n.each("transfer"), func(s *span) bool {
		later := n.emitOf(n.copyOf(s))
		return later != nil && taskOf(s) == task && taskOf(later) == taskOf(emit) && before(emit, later) &&
			n.hostAt(emit, task) != "" && n.hostAt(later, task) == n.hostAt(emit, task)
	})
}
