package graph

import (
	"cmp"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// ResentFor returns, in order, a root of each message that was sent again because a process crashed.
func (g *Graph) ResentFor(process *evidence.Process) []int32 {
	g.findResent.Do(g.findResends)
	return g.resent[process]
}

func (g *Graph) findResends() {
	g.resent = map[*evidence.Process][]int32{}
	lost := slices.DeleteFunc(slices.Clone(g.Processes), func(p *evidence.Process) bool { return p.State != evidence.Lost })
	numbers, hadTask := map[*evidence.Process]int{}, map[int64]*evidence.Process{}
	for i, p := range lost {
		if numbers[p] = i + 1; len(p.Assigns) > 0 {
			for _, task := range g.AssignmentAt(p.Assigns[len(p.Assigns)-1]).Tasks(p) {
				hadTask[task] = p
			}
		}
	}
	messages := slices.Collect(g.Replayed())
	for _, pair := range g.PerhapsReplayed() {
		messages = append(messages, []int32{pair.Earlier, pair.Later})
	}
	if len(messages) == 0 {
		return
	}
	diedWith := func(c *Copy) int {
		leg := g.LegOf(c)
		switch {
		case c.Answer != None && !c.Dropped:
			return -1
		case c.Transfer != None:
			return numbers[g.Shape(c.Transfer).Process] - 1
		}
		return cmp.Or(numbers[cmp.Or(leg.Host, hadTask[leg.Target])], numbers[leg.Route.Process]) - 1
	}
	for first, reach := range g.Reaches(len(lost), diedWith) {
		for _, roots := range messages {
			var blamed uint64
			for i, root := range roots[:len(roots)-1] {
				if !g.settledAcked(g.EmitAt(root)) {
					blamed |= reach.Of(root)
				}
				if spout := g.Shape(root).Process; spout != g.Shape(roots[i+1]).Process && numbers[spout] > first {
					blamed |= 1 << (numbers[spout] - 1 - first)
				}
			}
			for number := range Marks(blamed) {
				g.resent[lost[first+number]] = append(g.resent[lost[first+number]], roots[0])
			}
		}
	}
}
