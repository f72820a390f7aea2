package explain

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

// isAtJoin reports whether a copy is for a bolt with several inputs.
func (c Clocks) isAtJoin(cp *graph.Copy) bool {
	leg := c.LegOf(cp)
	return leg != nil && leg.Subscription != nil && len(leg.Subscription.Bolt.Inputs) > 1
}

// findWaits gives, for each copy that a join held until another input brought a
// copy of the same message, the transfer of that other.
func (c Clocks) findWaits() map[*graph.Copy]int32 {
	type meeting struct{ place, message int32 }
	// arrivals has the last transfer, and the last before it that came by another input.
	arrivals, waits := map[meeting][2]int32{}, map[*graph.Copy]int32{}
	inputOf := func(transfer int32) *evidence.Subscription { return c.LegOf(c.CopyAt(transfer)).Subscription }
	for i, shape := range c.Each(evidence.Transfer, evidence.Ack, evidence.Fail) {
		cp := c.CopyAt(i)
		if !c.isAtJoin(cp) || cp.Transfer == none {
			continue
		}
		root := c.rootOf(cp)
		if root == nil {
			continue
		}
		at := meeting{shape.Place, c.TextNumber(root.Span)}
		last, met := arrivals[at]
		switch {
		case shape.Op != evidence.Transfer:
			for _, other := range last {
				if met && i == cp.Answer && other > cp.Transfer && inputOf(other) != inputOf(cp.Transfer) {
					waits[cp] = other
					break
				}
			}
		case !met:
			arrivals[at] = [2]int32{i, none}
		case inputOf(last[0]) == inputOf(i):
			arrivals[at] = [2]int32{i, last[1]}
		default:
			arrivals[at] = [2]int32{i, last[0]}
		}
	}
	return waits
}
