package graph

import (
	"cmp"
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// attempt is a root of a message that has several. A run without replays has none.
type attempt struct {
	root, message int32
	// number counts from 1, and first is where the message begins in Graph.replayed.
	number, first, count int32
	// duplicate marks a fully acked attempt after another such.
	duplicate bool
}

// numberAttempts orders each message's roots by time, since they may be in several
// processes, and finds the messages that are done.
func (g *Graph) numberAttempts() {
	slices.SortFunc(g.attempts, func(a, b attempt) int {
		return cmp.Or(cmp.Compare(a.message, b.message), cmp.Compare(g.End(a.root), g.End(b.root)), cmp.Compare(a.root, b.root))
	})
	for first := 0; first < len(g.attempts); first = len(g.replayed) {
		number := g.attempts[first].message
		message := g.messages.At(number)
		for i := first; i < len(g.attempts) && g.attempts[i].message == number; i++ {
			a := &g.attempts[i]
			acked := g.EmitAt(a.root).Done()
			message.accepted = message.accepted || g.EmitAt(a.root).Accepted()
			a.number, a.first, a.duplicate = int32(i-first+1), int32(first), message.Done && acked
			message.LastRoot, message.Done, g.replayed = a.root, message.Done || acked, append(g.replayed, a.root)
		}
		for i := first; i < len(g.replayed); i++ {
			g.attempts[i].count = int32(len(g.replayed) - first)
		}
	}
	slices.SortFunc(g.attempts, func(a, b attempt) int { return cmp.Compare(a.root, b.root) })
	for _, message := range g.messages.All() {
		last := g.EmitAt(message.LastRoot)
		message.Done, message.accepted = message.Done || last.Done(), message.accepted || last.Accepted()
	}
}

func (g *Graph) attemptAt(root int32) *attempt {
	if at, replayed := slices.BinarySearchFunc(g.attempts, root, func(a attempt, root int32) int { return cmp.Compare(a.root, root) }); replayed {
		return &g.attempts[at]
	}
	return nil
}

// Attempt says which of its message's roots in the evidence a root span is,
// counting from 1, and whether both it and an earlier one were fully acked.
func (g *Graph) Attempt(root int32) (number int, duplicate bool) {
	number = 1
	if a := g.attemptAt(root); a != nil {
		number, duplicate = int(a.number), a.duplicate
	}
	if g.reprises[root] {
		return number + 1, g.EmitAt(root).Done()
	}
	return number, duplicate
}

// AttemptsOf returns the roots of a root's message, the earliest first. Any other span stands alone.
func (g *Graph) AttemptsOf(root int32) []int32 {
	if a := g.attemptAt(root); a != nil {
		return g.replayed[a.first:][:a.count:a.count]
	}
	return g.alone(root)
}

// alone returns a slice of one span, without allocating if it is an emit.
func (g *Graph) alone(span int32) []int32 {
	if g.Op(span) != evidence.Emit {
		return []int32{span}
	}
	at := g.node[span]
	return g.emitSpans[at : at+1 : at+1]
}

// Replayed yields the roots of each message in view that has several, the earliest first.
func (g *Graph) Replayed() iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for _, a := range g.attempts {
			if a.number == 1 && g.Has(a.root) && !yield(g.replayed[a.first:][:a.count:a.count]) {
				return
			}
		}
	}
}
