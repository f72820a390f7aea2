package rules

import (
	"slices"
	"sync"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// checkLoose is applied-once for the copies outside every tree. They belong to no message, so each counts as new.
func (p *pass) checkLoose() {
	resent := sync.OnceValue(p.mayBeResent)
	told := map[*evidence.Component]bool{}
	for c := range p.Loose() {
		bolt := p.BoltOf(c)
		if !bolt.HasState() || c.Transfer == none || told[bolt] {
			continue
		}
		if sender := p.LegOf(c).Route; resent()[sender.Task] {
			told[bolt] = true
			p.report(basis{doubt: DoubtLoose}.at(c.Transfer), func() Finding {
				return found(spans(c.Transfer, p.EmitOf(c).Span), "%s has state, and got tuples outside every tree from %s, which may have sent some twice", bolt.ID, p.Task(sender.Task))
			})
		} else if effect := p.Effect(c); effect == evidence.Repeated || effect == evidence.Stale {
			p.report(dagger, func() Finding {
				return found(spans(p.ApplyOf(c), p.EmitOf(c).Span), "%s passed over %s as %s, but it is outside every tree, and nobody had cause to send it twice", p.At(c.Transfer), p.tupleIn(c), effect)
			})
		}
	}
}

// mayBeResent returns the tasks whose emits outside every tree may repeat earlier ones.
func (p *pass) mayBeResent() map[int64]bool {
	feeds := map[int64][]int64{}
	seen := make([]bool, p.Channels)
	for c := range p.Loose() {
		if leg := p.LegOf(c); c.Transfer != none && !seen[leg.Channel] {
			seen[leg.Channel], feeds[leg.Route.Task] = true, append(feeds[leg.Route.Task], leg.Target)
		}
	}
	var queue []int64
	for number, repeats := range p.Repeats() {
		queue = append(queue, slices.DeleteFunc(slices.Clone(p.Topology.Components[number].Tasks), func(task int64) bool {
			// A new life sends the stored outputs again.
			return repeats.Surely+repeats.Perhaps == 0 && len(p.Lives[task]) < 2
		})...)
	}
	resent := map[int64]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if task := queue[0]; !resent[task] {
			resent[task], queue = true, append(queue, feeds[task]...)
		}
	}
	return resent
}
