// Package acker tells when a tuple tree is complete, in constant memory a root.
//
// Every copy has a random edge id. A root starts with the XOR of its copies'
// edges. An ack brings its own copy's edge and those of the copies anchored to
// it, so each edge comes twice, and the XOR is zero when the tree is complete.
//
// Beside the XOR runs the receipt: the sum, over the acks heard, of each ack's
// span id times the number of paths from the root to its copy. The verifier
// works out the same sum from the spans, and so learns which acks were in hand.
package acker

import "github.com/stormproof/stormproof/internal/contract"

// Tree says that a tuple is in a root's tree.
type Tree struct {
	Spout int // the task that waits for the root
	Root  uint64
	// Weight is the number of paths from the root to the tuple.
	Weight uint64
}

// Kind is what happened to a copy.
type Kind uint8

// The kinds of answer.
const (
	Ack Kind = iota
	Fail
	// Drop fails the tree through no fault of its message.
	Drop
	// Extend asks for the whole timeout again.
	Extend
)

// Answer is the news of one copy for one of its trees.
type Answer struct {
	Kind  Kind
	Spout int
	Root  uint64
	// Edges and Share are an ack's part of the XOR and of the receipt.
	Edges, Share uint64
}

// Root is an unsettled tree.
type Root struct {
	ID       uint64
	Edges    uint64
	Receipt  uint64
	Deadline int64
	// Message is the caller's.
	Message any

	earlier, later *Root
	sameBucket     *Root
}

// Table holds one spout task's unsettled roots. It has no lock and no clock.
type Table struct {
	roots index
	// The ring is in order of deadline, since all roots have the same timeout.
	ring Root
}

// NewTable returns an empty table.
func NewTable() *Table {
	t := &Table{}
	t.ring.earlier, t.ring.later = &t.ring, &t.ring
	return t
}

// Add starts waiting for a root, whose deadline is no earlier than any other's.
func (t *Table) Add(root *Root) {
	t.roots.add(root)
	root.earlier, root.later = t.ring.earlier, &t.ring
	root.earlier.later, t.ring.earlier = root, root
}

// Apply takes any answer but an Extend. If that settles a root, it removes and returns it. An
// answer for a root that has settled already does nothing.
func (t *Table) Apply(answer Answer) *Root {
	root := t.roots.find(answer.Root)
	if root == nil {
		return nil
	}
	if answer.Kind == Ack {
		root.Edges ^= answer.Edges
		root.Receipt = contract.Add(root.Receipt, answer.Share)
		if root.Edges != 0 {
			return nil
		}
	}
	return t.remove(root)
}

// Renew gives a root, if it is unsettled, a deadline no earlier than any other's.
func (t *Table) Renew(id uint64, deadline int64) {
	if root := t.roots.find(id); root != nil {
		t.remove(root).Deadline = deadline
		t.Add(root)
	}
}

// Expire removes and returns a root whose deadline is not after now, or nil.
func (t *Table) Expire(now int64) *Root {
	if deadline, waiting := t.NextDeadline(); waiting && deadline <= now {
		return t.remove(t.ring.later)
	}
	return nil
}

// NextDeadline returns the earliest deadline, if there is a root.
func (t *Table) NextDeadline() (int64, bool) {
	return t.ring.later.Deadline, t.ring.later != &t.ring
}

func (t *Table) remove(root *Root) *Root {
	t.roots.remove(root)
	root.earlier.later, root.later.earlier = root.later, root.earlier
	root.earlier, root.later = nil, nil
	return root
}
