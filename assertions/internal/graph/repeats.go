package graph

// Repeats counts the messages of which one bolt was handed more than one attempt.
type Repeats struct{ Surely, Perhaps int }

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
	for first, reach := range g.Reaches(len(repeats), handledBy) {
		handled := func(roots []int32) (once, twice uint64) {
			for _, root := range roots {
				once, twice = once|reach.Of(root), twice|once&reach.Of(root)
			}
			return once, twice
		}
		for roots := range g.Replayed() {
			_, twice := handled(roots)
			for number := range Marks(twice) {
				repeats[first+number].Surely++
			}
		}
		for _, pair := range pairs {
			earlier, counted := handled(g.AttemptsOf(pair.Earlier))
			later, _ := handled(g.AttemptsOf(pair.Later))
			for number := range Marks(earlier & later &^ counted) {
				repeats[first+number].Perhaps++
			}
		}
	}
	return repeats
}
