package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

// audit holds the keyed state of one bolt against the trees of each message. It takes no `repeated` on trust.
type audit struct {
	*pass
	bolt *evidence.Component
	// upstream is by component.
	upstream []bool
	descent  func() *graph.Descent
	// alike has the last root of each message that may be one with another.
	alike map[int32]bool
}

func (p *pass) checkAttempts(bolt *evidence.Component, pairs []graph.Pair, descent func() *graph.Descent) {
	a := &audit{pass: p, bolt: bolt, upstream: p.Topology.Upstream(bolt), descent: descent, alike: map[int32]bool{}}
	for _, pair := range pairs {
		a.alike[pair.Earlier], a.alike[pair.Later] = true, true
	}
	const changed, unusual = 0, 1
	markOf := func(c *graph.Copy) int {
		switch to, survival := p.BoltOf(c), p.SurvivalOf(p.ApplyOf(c)); {
		case to == bolt && survival == graph.Kept:
			return changed
		case to == bolt, to != nil && a.upstream[to.Number] && p.Effect(c) == evidence.Inherited:
			return unusual
		}
		return -1
	}
	for _, reach := range p.Reaches(2, markOf) {
		applied := map[int32]bool{}
		for m := range p.Messages() {
			roots := p.AttemptsOf(m.LastRoot)
			// One attempt cannot have a surplus, and has no deficit if the state kept each copy.
			if len(roots) > 1 || m.Done && reach.Of(m.LastRoot)>>unusual != 0 {
				a.checkMessage(m, roots)
			}
			if a.alike[m.LastRoot] {
				applied[m.LastRoot] = slices.ContainsFunc(roots, func(root int32) bool { return reach.Of(root)>>changed&1 != 0 })
			}
		}
		for _, pair := range pairs {
			if applied[pair.Earlier] && applied[pair.Later] {
				p.report(basis{doubt: DoubtAlike}, func() Finding {
					return found(spans(pair.Later, pair.Earlier), "the state of %s has tuples of two messages that may be one", bolt.ID)
				})
			}
		}
	}
}

// checkMessage keeps dead letters apart, since they are other tuples on other ways.
func (a *audit) checkMessage(m *graph.Message, roots []int32) {
	isLetter := func(root int32) bool { return a.RouteOf(a.EmitAt(root)).Component.SetsAside(a.Shape(root).Stream) }
	for _, letters := range []bool{false, true} {
		if some := slices.DeleteFunc(slices.Clone(roots), func(root int32) bool { return isLetter(root) != letters }); len(some) > 0 {
			a.checkLedger(a.ledgerOf(some), a.alike[m.LastRoot])
		}
	}
}

func (a *audit) checkLedger(l *ledger, alike bool) {
	last := l.trees[len(l.trees)-1].root
	if l.tangled {
		a.report(basis{doubt: DoubtUnmatched}, func() Finding {
			return found(spans(last), "its attempts reach %s through joins that share too many tuples to compare", a.bolt.ID)
		})
		return
	}
	on, why := dagger.at(l.ackedAt), l.whyUnmatched()
	if why != "" {
		on, why = basis{doubt: DoubtUnmatched}, ". But "+why
	} else if alike {
		on = basis{doubt: DoubtAlike}
	}
	if tree, tuple := l.mismatch(l.held, l.heldAtMost); tree != nil {
		a.report(on, func() Finding { return a.tell(l, tree, tuple, l.held, why) })
	} else if tree, tuple := l.mismatch(l.heldAtMost, l.held); tree != nil {
		a.report(basis{doubt: DoubtStore}, func() Finding {
			if l.held.counts[tuple] < tree.sent.counts[tuple] {
				return a.tell(l, tree, tuple, l.held, ", unless its last store went through")
			}
			return a.tell(l, tree, tuple, l.heldAtMost, ", if its last store went through")
		})
	} else {
		a.checkAccepted(l, on)
	}
}

// checkAccepted looks at what equal counts leave open.
func (a *audit) checkAccepted(l *ledger, on basis) {
	for _, tree := range l.trees {
		switch {
		case !tree.accepted:
			continue
		case tree.opaque != nil:
			a.report(basis{doubt: DoubtUnmatched}, func() Finding {
				return found(spans(a.ApplyOf(tree.opaque), tree.root), "%s passed over a tuple as repeated, but its digest leaves out values, which may differ", a.At(tree.opaque.Transfer))
			})
		case !tree.whole && slices.ContainsFunc(a.bolt.Tasks, func(task int64) bool { return !a.Inherits(task) }):
			a.report(basis{doubt: DoubtInherited}, func() Finding {
				return found(spans(tree.root), "its tree ends at a copy that an earlier run applied, but not all the state of %s, further down, is that run's", a.bolt.ID)
			})
		case tree.whole && !l.outputs.within(tree.outputs):
			a.report(on, func() Finding {
				output := l.firstOutput[l.outputs.beyond(tree.outputs)]
				return found(spans(output, tree.root), "%s sent %s when it applied the message, and not again for the attempt that was acked", a.At(output), a.tupleOf(output))
			})
		default:
			continue
		}
		return
	}
}

// copiesTold bounds the copies of one tuple that a finding shows.
const copiesTold = 4

func (a *audit) tell(l *ledger, tree *attempt, tuple identity, held bag, but string) Finding {
	copies := l.copies[tuple]
	var shown []int32
	for _, c := range copies[:min(len(copies), copiesTold)] {
		apply := a.ApplyOf(c)
		if shown = append(shown, a.RootAbove(c.Transfer), max(apply, c.Transfer)); apply != none && a.RevisionAt(apply) != nil {
			shown = append(shown, a.RevisionAt(apply).CutBy)
		}
	}
	number, _ := a.Graph.Attempt(tree.root)
	return found(spans(slices.Concat([]int32{tree.root}, shown)...), "the state of %s has %s %s, where attempt %d sent it %s%s",
		a.bolt.ID, a.tupleIn(copies[0]), plain.Count(held.counts[tuple], "time"), number, plain.Count(tree.sent.counts[tuple], "time"), but)
}
