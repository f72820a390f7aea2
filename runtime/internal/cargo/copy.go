// Package cargo is what tasks send each other, by queue or by link.
package cargo

import (
	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/tracing"
)

const (
	// MaxSize bounds a copy's [Size].
	MaxSize  = 16 << 20
	treeSize = 24 // the most that a tree takes on a link
)

// Copy is a tuple on its way to one task.
type Copy struct {
	Source, Target int
	Stream         int // a layout.Stream's Index
	Emit           tracing.Span
	Edge           uint64
	// Trees and Payload are shared among an emit's copies, and never changed.
	Trees   []acker.Tree
	Payload []byte
	Lineage *Lineage // or nil
}

// Size is about how many bytes a copy takes that is in so many trees.
func Size(payload []byte, trees int) int { return len(payload) + treeSize*trees }

// Cost is the copy's load on its target's window.
func (c *Copy) Cost() int64 { return credit.Cost(Size(c.Payload, len(c.Trees))) }

// Credit confirms a sender's oldest copies for one task, whose transfers or drops have their numbers.
type Credit struct {
	Target, Count int
	Cost          int64
	// Untracked says that some copy was in no tree, so that no answer follows.
	Untracked bool
}

// Add counts c in.
func (r *Credit) Add(c *Copy) {
	r.Target, r.Count, r.Cost, r.Untracked = c.Target, r.Count+1, r.Cost+c.Cost(), r.Untracked || len(c.Trees) == 0
}

// Credit returns the credit for c alone.
func (c *Copy) Credit() (r Credit) {
	r.Add(c)
	return r
}

// Sender is whoever sent a copy, and is owed its credit.
type Sender interface {
	Credit(Credit)
}
