package rules

import (
	"slices"
	"sync"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/printable"
)

var appliedOnce = Rule{
	ID: "applied-once", Unit: "copy", OfState: true,
	Text:    "each went to a bolt with state, which has each tuple of each done message once",
	Idle:    "no bolt with state was handed a tuple",
	Meaning: "The state that survives holds each tuple of each done message once.",
	Matters: "A replay that counts again, or a new tuple that is taken for a replay, leaves wrong totals although every message is done.",
	Causes:  "A bolt with stateful: true that is handed a replay. With keyed state: a replay that goes to another task; an engine that forgets a tuple too soon, takes two for one, or does not send a repeat's outputs again.",
	Fault:   "The bolt's if the state is its own, and keyed state (docs/state.md) is the cure. Otherwise the engine's.",
	check: func(p *pass) {
		bolts := p.Topology.WithState()
		for shape, n := range p.Tallies() {
			if !p.Closing() && shape.Op == evidence.Transfer && p.Topology.Component(shape.Task).HasState() {
				p.Checked += n
			}
		}
		p.checkApplies()
		p.checkStale()
		pairs, descent := p.PerhapsReplayed(), sync.OnceValue(p.Descent)
		for _, bolt := range bolts {
			if bolt.HasKeyedState() {
				p.checkAttempts(bolt, pairs, descent)
				p.checkInherited(bolt)
			}
		}
		if slices.ContainsFunc(bolts, (*evidence.Component).HasOwnState) {
			p.checkHandled(pairs)
		}
		if p.Closing() {
			return
		}
		p.checkLoose()
		if p.ForgetsIDs() && p.Assumes == "" {
			p.Assumes = "no message came again after its id was forgotten, unless its position shows it"
		}
	},
	hold: func(p *pass, hold func(int32)) {
		for c := range p.Loose() {
			if p.PassedOver(c) && p.Effect(c) != evidence.Inherited {
				hold(c.Transfer)
			}
		}
	},
}

// checkApplies finds what is wrong with a copy by itself.
func (p *pass) checkApplies() {
	// again has, for a copy with several applies, one that changed the state.
	again := map[*graph.Copy]int32{}
	for apply, shape := range p.Each(evidence.Apply) {
		c := p.CopyApplied(apply)
		switch {
		case c == nil:
		case shape.Word == evidence.Inherited && p.Inherits(shape.Task):
			p.Assumes = "an earlier run applied the tuples that are recorded as inherited"
		case shape.Word == evidence.Inherited:
			p.report(dagger.at(apply), func() Finding {
				return found(spans(apply), "%s passed over %s as applied by an earlier run, but its state is not an earlier run's", p.At(apply), p.tupleIn(c))
			})
		case apply != p.ApplyOf(c) && p.SurvivalOf(apply) != graph.Undone:
			earlier, known := again[c]
			if again[c] = apply; !known {
				earlier = p.ApplyOf(c)
			}
			on := dagger.at(apply)
			if p.SurvivalOf(earlier) != graph.Kept || p.SurvivalOf(apply) != graph.Kept {
				on = basis{doubt: DoubtStore}
			}
			p.report(on, func() Finding {
				return found(spans(apply, earlier), "%s applied one copy of %s twice", p.At(apply), p.tupleIn(c))
			})
		}
	}
}

// checkStale finds a message whose spout was told that it is done, when no attempt had finished it.
func (p *pass) checkStale() {
	stale := sync.OnceValue(func() graph.Ends {
		return p.Ends(func(c *graph.Copy) bool { return p.Effect(c) == evidence.Stale })
	})
	for m := range p.Messages() {
		if m.Done || !m.Acked || m.GivenUp || p.FateOf(m) == graph.Rejected {
			continue
		}
		for _, root := range p.AttemptsOf(m.LastRoot) {
			if tree := p.EmitAt(root); tree.Stale && tree.Settle != none && p.Shape(tree.Settle).Word == evidence.Acked {
				on := dagger.at(tree.Settle)
				if p.HasLookAlike(m) {
					on = basis{doubt: DoubtAlike}
				} else if p.MayBeBorrowed(m) {
					on = basis{doubt: DoubtUnmatched}
				}
				p.report(on, func() Finding {
					c := stale().Of(root)
					return found(spans(p.ApplyOf(c), root, tree.Settle), "%s passed over %s as stale, but no attempt had finished its message", p.At(c.Transfer), p.tupleIn(c))
				})
				break
			}
		}
	}
}

// checkHandled is for the bolts that keep state of their own. Only an ack shows that one took a copy in.
func (p *pass) checkHandled(pairs []graph.Pair) {
	handler := func(c *graph.Copy) *evidence.Component {
		if bolt := p.Handler(c); bolt.HasOwnState() {
			return bolt
		}
		return nil
	}
	acker := func(c *graph.Copy) *evidence.Component {
		if p.Acked(c) {
			return handler(c)
		}
		return nil
	}
	type handling struct {
		message int32
		bolt    *evidence.Component
	}
	told := map[handling]bool{}
	for r := range p.Repeated(nil, acker) {
		told[handling{p.AttemptsOf(r.Later)[0], r.Bolt}] = true
		p.report(dagger.at(r.Later), func() Finding {
			return found(p.shownBy(r, acker), "%s keeps its own state, and acked tuples of two attempts%s", r.Bolt.ID, p.keyedStateWould("count them once")).by(Bolt)
		})
	}
	for r := range p.Repeated(pairs, handler) {
		if !r.Sure {
			p.report(basis{doubt: DoubtAlike}, func() Finding {
				return found(p.shownBy(r, handler), "%s keeps its own state, and handled two messages that may be one", r.Bolt.ID)
			})
		} else if !told[handling{p.AttemptsOf(r.Later)[0], r.Bolt}] {
			p.report(basis{doubt: DoubtOwnState}, func() Finding {
				return found(p.shownBy(r, handler), "%s keeps its own state, and was handed tuples of two attempts. One that it did not ack may have changed that state too", r.Bolt.ID)
			})
		}
	}
}

// shownBy reads the whole run, so it is for examples only.
func (p *pass) shownBy(r graph.Repeat, boltOf func(*graph.Copy) *evidence.Component) (shown []int32) {
	ends := p.Ends(func(c *graph.Copy) bool { return boltOf(c) == r.Bolt })
	for _, root := range []int32{r.Later, r.Earlier} {
		if c := ends.Of(root); c != nil {
			shown = append(shown, max(c.Transfer, c.Answer))
		}
		shown = append(shown, root)
	}
	return shown
}

// tupleIn reads like `the tuple ["fox"]`, if the values were recorded.
func (t Teller) tupleIn(c *graph.Copy) string {
	if emit := t.EmitOf(c); emit != nil {
		return t.tupleOf(emit.Span)
	}
	return "a tuple"
}

func (t Teller) tupleOf(emit int32) string {
	if values := t.ValuesOf(emit); values != nil {
		return "the tuple " + printable.Clip(string(values), 120)
	}
	return "a tuple"
}
