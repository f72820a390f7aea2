package bugs

import (
	"math"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

const (
	// abandoning is the time at which the engine expires roots to abandon them.
	abandoning = math.MaxInt64
	// hastyTick is how often a hastyAcker has the engine look for timeouts.
	hastyTick = int64(5 * time.Millisecond)
)

// evict takes a root out of a table, complete or not. It returns nil if it is not there.
func evict(table core.Acker, root uint64) *acker.Root {
	return table.Apply(acker.Answer{Kind: acker.Drop, Root: root})
}

// credulousAcker settles one root at an ack that leaves its tree incomplete.
type credulousAcker struct {
	core.Acker
	erred bool
}

func (c *credulousAcker) Apply(answer acker.Answer) *acker.Root {
	root := c.Acker.Apply(answer)
	if root == nil && !c.erred {
		root = evict(c.Acker, answer.Root)
		c.erred = root != nil
	}
	return root
}

func earlyAck(*layout.Layout) core.Parts {
	return core.Parts{Acker: func(table core.Acker) core.Acker { return &credulousAcker{Acker: table} }}
}

// deafAcker hears no answers for its first roots. That gives a defect in timeouts
// or limits an unsettled root to act on, however fast the bolts are.
type deafAcker struct {
	core.Acker
	count   int
	unheard map[uint64]bool
}

func deafToFirst(count int, table core.Acker) *deafAcker {
	return &deafAcker{Acker: table, count: count, unheard: map[uint64]bool{}}
}

func (d *deafAcker) Add(root *acker.Root) {
	if hasCopies := root.Edges != 0; hasCopies && len(d.unheard) < d.count {
		d.unheard[root.ID] = true
	}
	d.Acker.Add(root)
}

func (d *deafAcker) Apply(answer acker.Answer) *acker.Root {
	if d.unheard[answer.Root] {
		return nil
	}
	return d.Acker.Apply(answer)
}

// hastyAcker expires its first root at the next tick, whatever its deadline.
type hastyAcker struct {
	*deafAcker
	now   int64
	erred bool
}

func (h *hastyAcker) Expire(now int64) *acker.Root {
	if now != abandoning && !h.erred {
		h.now = now
		for first := range h.unheard {
			h.erred = true
			return evict(h.Acker, first)
		}
	}
	return h.Acker.Expire(now)
}

func (h *hastyAcker) NextDeadline() (int64, bool) {
	if h.erred {
		return h.Acker.NextDeadline()
	}
	return h.now + hastyTick, true
}

func earlyTimeout(*layout.Layout) core.Parts {
	return core.Parts{Acker: func(table core.Acker) core.Acker { return &hastyAcker{deafAcker: deafToFirst(1, table)} }}
}

// clingingAcker keeps the first root that times out, and so expires it again.
type clingingAcker struct {
	core.Acker
	kept  *acker.Root
	erred bool
}

func (c *clingingAcker) Expire(now int64) (root *acker.Root) {
	if c.kept != nil {
		root, c.kept = c.kept, nil
		return root
	}
	if root = c.Acker.Expire(now); root != nil && now != abandoning && !c.erred {
		c.kept, c.erred = root, true
	}
	return root
}

func doubleSettle(*layout.Layout) core.Parts {
	return core.Parts{Acker: func(table core.Acker) core.Acker { return &clingingAcker{Acker: deafToFirst(1, table)} }}
}
