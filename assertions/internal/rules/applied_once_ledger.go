package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

// identity is what a tuple has in common with its replay.
type identity struct {
	from   *evidence.Component
	stream string
	digest uint64
	// task is set where one emit may go to several tasks of a bolt.
	task int64
}

// bag is a multiset, whose order makes findings repeatable.
type bag struct {
	counts map[identity]int
	order  []identity
	size   int
}

func (b *bag) add(tuple identity, n int) {
	if n <= 0 {
		return
	}
	if b.counts == nil {
		b.counts = map[identity]int{}
	}
	if b.counts[tuple] == 0 {
		b.order = append(b.order, tuple)
	}
	b.counts[tuple] += n
	b.size += n
}

// cover makes b hold at least what other does.
func (b *bag) cover(other bag) {
	for _, tuple := range other.order {
		b.add(tuple, other.counts[tuple]-b.counts[tuple])
	}
}

// beyond returns the first tuple of which b has more than other, or the zero identity.
func (b bag) beyond(other bag) identity {
	for _, tuple := range b.order {
		if b.counts[tuple] > other.counts[tuple] {
			return tuple
		}
	}
	return identity{}
}

func (b bag) within(other bag) bool { return b.beyond(other) == identity{} }

// attempt is what one tree had for one bolt.
type attempt struct {
	root          int32
	sent, outputs bag
	accepted      bool
	// whole is set if every bolt on the way did its part, so that sent is all that the message has for the bolt.
	whole bool
	// opaque is a repeated copy whose digest leaves out values, or nil.
	opaque *graph.Copy
}

// ledger is what the attempts at one message had for one bolt, and what its state has of them.
type ledger struct {
	trees []*attempt
	// heldAtMost adds to held what is in a store that is in doubt, and most is the most that any one attempt sent.
	held, heldAtMost, most bag
	copies                 map[identity][]*graph.Copy
	// outputs are what the copies in held emitted.
	outputs     bag
	firstOutput map[identity]int32
	// ackedAt is the settle of the last attempt, if that was accepted, or none.
	ackedAt int32
	// tangled is set if the trees could not be walked.
	joined, opaque, tangled bool
}

func (a *audit) ledgerOf(roots []int32) *ledger {
	l := &ledger{copies: map[identity][]*graph.Copy{}, firstOutput: map[identity]int32{}}
	// Every attempt meets again what an earlier run applied.
	var inherited bag
	for _, root := range roots {
		tree, met := &attempt{root: root, accepted: a.EmitAt(root).Accepted(), whole: true}, bag{}
		l.tangled = l.tangled || !a.descent().Walk(root, func(c *graph.Copy, joined bool) bool {
			to := a.BoltOf(c)
			if to == a.bolt {
				if tuple := a.enter(l, tree, c); a.Effect(c) == evidence.Inherited {
					met.add(tuple, 1)
				}
				l.joined = l.joined || joined
			}
			leads := to != nil && a.upstream[to.Number]
			tree.whole = tree.whole && (!leads || a.passedOn(c))
			return leads
		})
		inherited.cover(met)
		l.most.cover(tree.sent)
		if l.trees, l.ackedAt = append(l.trees, tree), none; tree.accepted {
			l.ackedAt = a.EmitAt(root).Settle
		}
	}
	for _, tuple := range inherited.order {
		l.held.add(tuple, inherited.counts[tuple])
		l.heldAtMost.add(tuple, inherited.counts[tuple])
	}
	return l
}

// passedOn reports whether all that follows from a copy was emitted.
func (a *audit) passedOn(c *graph.Copy) bool {
	if !a.Acked(c) || a.Shape(c.Answer).Word == evidence.Rejected {
		return false
	}
	for range a.descent().Outputs(c) {
		return true
	}
	return a.Effect(c) != evidence.Stale && a.Effect(c) != evidence.Inherited
}

func (a *audit) identityOf(emit *graph.Emit) identity {
	route := a.RouteOf(emit)
	return identity{from: route.Component, stream: route.Stream, digest: a.Value(emit.Span)}
}

func (a *audit) enter(l *ledger, tree *attempt, c *graph.Copy) identity {
	tuple, leg, survival := a.identityOf(a.EmitOf(c)), a.LegOf(c), a.SurvivalOf(a.ApplyOf(c))
	if grouping := leg.Subscription.Grouping; grouping == evidence.All || grouping == evidence.Custom {
		tuple.task = leg.Target
	}
	tree.sent.add(tuple, 1)
	l.copies[tuple] = append(l.copies[tuple], c)
	if l.opaque = l.opaque || leg.Route.Opaque; leg.Route.Opaque && a.Effect(c) == evidence.Repeated {
		tree.opaque = c
	}
	if survival != graph.Undone {
		l.heldAtMost.add(tuple, 1)
	}
	if survival == graph.Kept {
		l.held.add(tuple, 1)
	}
	for emit := range a.descent().Outputs(c) {
		if output := a.identityOf(emit); len(a.RouteOf(emit).Legs) > 0 {
			if tree.outputs.add(output, 1); survival == graph.Kept {
				l.outputs.add(output, 1)
				l.firstOutput[output] = emit.Span
			}
		}
	}
	return tuple
}

// mismatch returns an attempt, and a tuple of which it sent fewer than least or more than most has. If there is none, that is nil.
func (l *ledger) mismatch(least, most bag) (*attempt, identity) {
	fits, fullest := false, l.trees[0]
	for _, tree := range l.trees {
		switch {
		case tree.accepted && !tree.sent.within(most):
			return tree, tree.sent.beyond(most)
		case tree.accepted && tree.whole && !least.within(tree.sent):
			return tree, least.beyond(tree.sent)
		}
		if fits = fits || least.within(tree.sent); tree.sent.size > fullest.sent.size {
			fullest = tree
		}
	}
	if fits {
		return nil, identity{}
	}
	return fullest, least.beyond(fullest.sent)
}

// whyUnmatched says why a mismatch proves nothing, or is empty.
func (l *ledger) whyUnmatched() string {
	someWhole := false
	for _, tree := range l.trees {
		if someWhole = someWhole || tree.whole; tree.whole && tree.sent.size < l.most.size && !l.joined {
			return "the attempts sent different tuples"
		}
	}
	switch {
	case l.joined:
		return "the tuples come from a join, which may put a replay with other inputs"
	case len(l.trees) == 1:
		return ""
	case l.opaque:
		return "the digests leave out values, which may differ"
	case !someWhole:
		return "no attempt shows all that the message has for this bolt"
	}
	return ""
}
