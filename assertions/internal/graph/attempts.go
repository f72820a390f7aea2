package graph

import (
	"cmp"
	"slices"
)

// attempt is a root of a message that has several. A run without replays has none.
type attempt struct {
	root, message int32
	// number counts from 1.
	number int32
	// duplicate marks a fully acked attempt after another such.
	duplicate bool
}

// numberAttempts orders each message's roots by time, since a durable spout's may be in several processes.
func (g *Graph) numberAttempts() {
	slices.SortFunc(g.attempts, func(a, b attempt) int {
		return cmp.Or(cmp.Compare(a.message, b.message), cmp.Compare(g.End(a.root), g.End(b.root)), cmp.Compare(a.root, b.root))
	})
	var number int32
	var done bool
	for i := range g.attempts {
		a := &g.attempts[i]
		if i == 0 || a.message != g.attempts[i-1].message {
			number, done = 0, false
		}
		number++
		acked := g.EmitAt(a.root).FullyAcked()
		a.number, a.duplicate, done = number, done && acked, done || acked
	}
	slices.SortFunc(g.attempts, func(a, b attempt) int { return cmp.Compare(a.root, b.root) })
}

// Attempt says which of its message's roots in the evidence a root span is,
// counting from 1, and whether both it and an earlier one were fully acked.
func (g *Graph) Attempt(root int32) (number int, duplicate bool) {
	at, replayed := slices.BinarySearchFunc(g.attempts, root, func(a attempt, root int32) int { return cmp.Compare(a.root, root) })
	if !replayed {
		return 1, false
	}
	return int(g.attempts[at].number), g.attempts[at].duplicate
}
