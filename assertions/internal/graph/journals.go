package graph

import "github.com/stormproof/stormproof/assertions/internal/evidence"

// missJournals looks, where processes do not name each other, for what a journal that was
// left out would leave behind. It is then the likelier cause, and nobody can be blamed.
func (g *Graph) missJournals() {
	if !g.NamesNobody() {
		return
	}
	for i := range g.Each(evidence.Transfer) {
		if g.Parent(i) == None && g.ParentRef(i).Exists() {
			g.MissJournal("A copy arrived whose emit is not here")
			return
		}
	}
	unarrived := func(c *Copy) int {
		if c.Transfer == None && !c.Dropped {
			return 0
		}
		return -1
	}
	for _, reach := range g.Reaches(1, unarrived) {
		for e := range g.Emits() {
			if (!e.InTree || g.settledAcked(e)) && reach.Of(e.Span) != 0 {
				g.MissJournal("A copy that nobody replays has no record of arriving")
				return
			}
		}
	}
}
