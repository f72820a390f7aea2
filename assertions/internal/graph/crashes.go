package graph

import (
	"cmp"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// Resent counts the messages that were sent again because a process crashed, and has the ids of the first.
type Resent struct {
	Count int
	IDs   []string
}

const resentListed = 1000

// Resent adds the messages in view to those of earlier windows.
func (g *Graph) Resent() map[*evidence.Process]Resent {
	resent := map[*evidence.Process]Resent{}
	for p, earlier := range g.past.resent {
		resent[p] = Resent{earlier.Count, slices.Clip(earlier.IDs)}
	}
	add := func(p *evidence.Process, root int32) {
		r := resent[p]
		if r.Count++; r.Count <= resentListed {
			r.IDs = append(r.IDs, g.TextOf(root))
		}
		resent[p] = r
	}
	for m := range g.Recalled() {
		if before := g.sentBefore(m); before != nil && before != g.Shape(m.LastRoot).Process {
			add(before, m.LastRoot)
		}
	}
	if g.someCrashed {
		g.findResends(add)
	}
	return resent
}

func (g *Graph) findResends(add func(*evidence.Process, int32)) {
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
				add(lost[first+number], roots[0])
			}
		}
	}
}
