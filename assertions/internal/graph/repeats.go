package graph

import (
	"iter"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// Repeats counts the messages of which one bolt handled more than one attempt.
type Repeats struct {
	Surely, Perhaps int
	// Untold is set if, in a run with replays, it got copies outside every tree, which belong to no message.
	Untold bool
}

// Repeats has an entry for each component of the topology, which must be known. It adds those in view to those of earlier windows.
func (g *Graph) Repeats() []Repeats {
	repeats, _ := g.countRepeats()
	return repeats
}

func (g *Graph) countRepeats() (repeats []Repeats, replays bool) {
	repeats, pairs := make([]Repeats, len(g.Topology.Components)), g.PerhapsReplayed()
	copy(repeats, g.past.repeats)
	var again []*Message
	for m := range g.Recalled() {
		again = append(again, m)
	}
	for range g.Replayed() {
		replays = true
	}
	if replays = replays || len(pairs)+len(again) > 0 || g.past.replays; !replays {
		return repeats, false
	}
	for c := range g.Loose() {
		if bolt := g.Handler(c); bolt != nil {
			repeats[bolt.Number].Untold = true
		}
	}
	g.countRecalled(again, repeats)
	for repeat := range g.Repeated(pairs, g.Handler) {
		if repeat.Sure {
			repeats[repeat.Bolt.Number].Surely++
		} else {
			repeats[repeat.Bolt.Number].Perhaps++
		}
	}
	return repeats, true
}

// countRecalled takes the attempts that were let go to have come to the same bolts as these.
func (g *Graph) countRecalled(messages []*Message, repeats []Repeats) {
	if len(messages) == 0 {
		return
	}
	for first, reach := range g.Reaches(len(repeats), numberOf(g.Handler)) {
		for _, m := range messages {
			var once, twice uint64
			for _, root := range g.AttemptsOf(m.LastRoot) {
				once, twice = once|reach.Of(root), twice|once&reach.Of(root)
			}
			for number := range Marks(once &^ twice) {
				if bolt := &repeats[first+number]; !m.recalled.reprise {
					bolt.Perhaps++
				} else if !m.recalled.repeated {
					bolt.Surely++
				}
			}
		}
	}
}

func numberOf(boltOf func(*Copy) *evidence.Component) func(*Copy) int {
	return func(c *Copy) int {
		if bolt := boltOf(c); bolt != nil {
			return int(bolt.Number)
		}
		return -1
	}
}

// BoltOf returns the subscriber that a copy is for, or nil.
func (g *Graph) BoltOf(c *Copy) *evidence.Component {
	if leg := g.LegOf(c); leg != nil && leg.Subscription != nil {
		return leg.Subscription.Bolt
	}
	return nil
}

// Handler returns the bolt that was handed a copy which was not passed over, or nil.
func (g *Graph) Handler(c *Copy) *evidence.Component {
	if c.Transfer == None || g.PassedOver(c) {
		return nil
	}
	return g.BoltOf(c)
}

// Repeat is two roots whose trees both came to a bolt. They are of one message if Sure, and else stand for two that may be one.
type Repeat struct {
	Pair
	Bolt *evidence.Component
	Sure bool
}

// Repeated yields a Repeat for each message and bolt that has one, by the copies for which boltOf is not nil.
// The pairs are those of PerhapsReplayed.
func (g *Graph) Repeated(pairs []Pair, boltOf func(*Copy) *evidence.Component) iter.Seq[Repeat] {
	return func(yield func(Repeat) bool) {
		if len(g.attempts)+len(pairs) == 0 {
			return
		}
		for first, reach := range g.Reaches(len(g.Topology.Components), numberOf(boltOf)) {
			if !reach.repeats(pairs, g.Topology.Components[first:], yield) {
				return
			}
		}
	}
}

func (r Reach) repeats(pairs []Pair, bolts []*evidence.Component, yield func(Repeat) bool) bool {
	// Many pairs may have one message, whose marks are worked out once.
	marks := map[int32][2]uint64{}
	handled := func(root int32) (once, twice uint64) {
		if known, replayed := marks[root]; replayed {
			return known[0], known[1]
		}
		return r.Of(root), 0
	}
	var earliest [64]int32
	for roots := range r.g.Replayed() {
		var once, twice uint64
		for _, root := range roots {
			for number := range Marks(r.Of(root) &^ twice) {
				if once>>number&1 == 0 {
					earliest[number] = root
				} else if !yield(Repeat{Pair{earliest[number], root}, bolts[number], true}) {
					return false
				}
			}
			once, twice = once|r.Of(root), twice|once&r.Of(root)
		}
		marks[roots[len(roots)-1]] = [2]uint64{once, twice}
	}
	for _, pair := range pairs {
		earlier, counted := handled(pair.Earlier)
		later, _ := handled(pair.Later)
		for number := range Marks(earlier & later &^ counted) {
			if !yield(Repeat{pair, bolts[number], false}) {
				return false
			}
		}
	}
	return true
}
