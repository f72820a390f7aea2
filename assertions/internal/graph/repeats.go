package graph

// Repeats counts the messages of which one bolt was handed more than one attempt.
type Repeats struct {
	Surely, Perhaps int
	// Untold is set if, in a run with replays, it got copies outside every tree, which belong to no message.
	Untold bool
}

// Repeats has an entry for each component of the topology, which must be known.
func (g *Graph) Repeats() []Repeats {
	repeats, pairs := make([]Repeats, len(g.Topology.Components)), g.PerhapsReplayed()
	if len(g.attempts)+len(pairs) == 0 {
		return repeats
	}
	handledBy := func(c *Copy) int {
		if s := g.LegOf(c).Subscription; s != nil && c.Transfer != None {
			return int(s.Bolt.Number)
		}
		return -1
	}
	for c := range g.Loose() {
		if bolt := handledBy(c); bolt >= 0 {
			repeats[bolt].Untold = true
		}
	}
	for first, reach := range g.Reaches(len(repeats), handledBy) {
		// Many pairs may have one message, whose marks are worked out once.
		marks := map[int32][2]uint64{}
		handled := func(root int32) (once, twice uint64) {
			if known, replayed := marks[root]; replayed {
				return known[0], known[1]
			}
			return reach.Of(root), 0
		}
		for roots := range g.Replayed() {
			var once, twice uint64
			for _, root := range roots {
				once, twice = once|reach.Of(root), twice|once&reach.Of(root)
			}
			marks[roots[len(roots)-1]] = [2]uint64{once, twice}
			for number := range Marks(twice) {
				repeats[first+number].Surely++
			}
		}
		for _, pair := range pairs {
			earlier, counted := handled(pair.Earlier)
			later, _ := handled(pair.Later)
			for number := range Marks(earlier & later &^ counted) {
				repeats[first+number].Perhaps++
			}
		}
	}
	return repeats
}
