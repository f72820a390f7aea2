package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

// Times are how long some copies waited for their bolt, and how long it then had them.
type Times struct{ Queued, InBolt Histogram }

func (t *Times) add(c Clocks, cp *graph.Copy) {
	if took, known := c.Queued(cp); known {
		t.Queued.Add(took)
	}
	if took, known := c.inBolt(cp); known {
		t.InBolt.Add(took)
	}
}

func (t *Times) merge(other *Times) {
	t.Queued.Merge(&other.Queued)
	t.InBolt.Merge(&other.InBolt)
}

// ByPlace returns the times of each task in each process, by position in Run.Places.
func (c Clocks) ByPlace() []Times {
	times := make([]Times, c.Places.Len())
	for place := range c.past.times {
		times[place].merge(&c.past.times[place])
	}
	for cp := range c.Copies() {
		if cp.Transfer != none {
			times[c.Shape(cp.Transfer).Place].add(c, cp)
		}
	}
	return times
}

// Spout counts the attempts of one component.
type Spout struct {
	// Component is "" for tasks that the topology does not name.
	Component                     string
	Messages, Replays, Duplicates int
	ToAck                         Histogram
}

// Spouts returns those that emitted a message id, in the order of their names.
func (c Clocks) Spouts() []*Spout {
	byComponent := map[string]*Spout{}
	for _, earlier := range c.past.spouts {
		s := &Spout{Component: earlier.Component, Messages: earlier.Messages, Replays: earlier.Replays, Duplicates: earlier.Duplicates}
		s.ToAck.Merge(&earlier.ToAck)
		byComponent[s.Component] = s
	}
	var spout *Spout
	var last *evidence.Component
	for e := range c.Emits() {
		if !e.IsRoot {
			continue
		}
		if component := c.RouteOf(e).Component; spout == nil || component != last {
			if byComponent[name(component)] == nil {
				byComponent[name(component)] = &Spout{Component: name(component)}
			}
			spout, last = byComponent[name(component)], component
		}
		spout.add(c, e)
	}
	return slices.SortedFunc(maps.Values(byComponent), func(a, b *Spout) int { return cmp.Compare(a.Component, b.Component) })
}

func (s *Spout) add(c Clocks, root *graph.Emit) {
	number, duplicate := c.Attempt(root.Span)
	if number == 1 {
		s.Messages++
	} else {
		s.Replays++
	}
	if duplicate {
		s.Duplicates++
	}
	if took, known := c.took(root.Span, root.Settle); known && c.Shape(root.Settle).Word == evidence.Acked {
		s.ToAck.Add(took)
	}
}

func name(component *evidence.Component) string {
	if component == nil {
		return ""
	}
	return component.ID
}
