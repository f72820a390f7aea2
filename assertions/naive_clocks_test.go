package assertions_test

import (
	"slices"
	"time"
)

func (n *naive) judgeAckTimes(root, settle *span) {
	for _, c := range n.tree(root) {
		ack := first(n.answers(c))
		if !isOp(ack, "ack") {
			continue
		}
		if n.present("sound-ack", before(settle, ack)); ack.Process == settle.Process {
			continue
		}
		late := ack.End - settle.End
		ahead, bounded := n.bound(settle.Process, ack.Process)
		behind, boundedBack := n.bound(ack.Process, settle.Process)
		skewed := slices.ContainsFunc(n.hops(), func(h naiveHop) bool {
			return h.took < -time.Millisecond && (slices.Contains([]string{h.from, h.to}, ack.Process) || slices.Contains([]string{h.from, h.to}, settle.Process))
		})
		n.present("sound-ack", bounded && late > ahead)
		n.unknown("sound-ack", (!boundedBack || late+behind > 0) && (late > 0 || skewed))
	}
}

type naiveHop struct {
	from, to string
	took     time.Duration
}

func (n *naive) hops() (hops []naiveHop) {
	for _, emit := range n.each("emit") {
		for _, c := range copiesOf(emit) {
			if transfer := first(n.steps(c, "transfer")); transfer != nil && transfer.Process != emit.Process {
				hops = append(hops, naiveHop{emit.Process, transfer.Process, transfer.End - emit.End})
			}
		}
	}
	return hops
}

// bound tries every way between two processes. Clocks that allow a way round in less than no time bound nothing.
func (n *naive) bound(from, to string) (least time.Duration, found bool) {
	var longest time.Duration
	for _, s := range n.all {
		if start := first(n.by(s.Process, "start")); start != nil {
			longest = max(longest, s.End-start.End)
		}
	}
	hops, circular := n.hops(), false
	var walk func(path []string, sums []time.Duration)
	walk = func(path []string, sums []time.Duration) {
		at, sum := path[len(path)-1], sums[len(sums)-1]
		if at == to && (!found || sum < least) {
			least, found = sum, true
		}
		for _, h := range where(hops, func(h naiveHop) bool { return h.from == at }) {
			next := sum + h.took + time.Millisecond + longest/2000
			if i := slices.Index(path, h.to); i >= 0 {
				circular = circular || next < sums[i]
			} else {
				walk(append(slices.Clip(path), h.to), append(slices.Clip(sums), next))
			}
		}
	}
	walk([]string{from}, []time.Duration{0})
	return least, found && !circular
}
