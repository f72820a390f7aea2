package grouping

import (
	"math/rand/v2"
	"slices"
)

// shuffle takes the tasks in turn. Each sender has an order of its own, so that
// senders do not all start on the same task.
type shuffle struct {
	order []int
	turn  int
}

func newShuffle(tasks []int) *shuffle {
	order := slices.Clone(tasks)
	rand.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return &shuffle{order: order}
}

func (g *shuffle) next() int {
	task := g.order[g.turn]
	if g.turn++; g.turn == len(g.order) {
		g.turn = 0
	}
	return task
}

func (g *shuffle) Choose(dst []int, _ []byte, _ int, _ func(int) bool) ([]int, error) {
	return append(dst, g.next()), nil
}

// localOrShuffle passes over the turns of other workers' tasks, unless there are no others.
type localOrShuffle struct{ turns *shuffle }

func (g localOrShuffle) Choose(dst []int, _ []byte, _ int, local func(int) bool) ([]int, error) {
	for range g.turns.order {
		if task := g.turns.next(); local(task) {
			return append(dst, task), nil
		}
	}
	// A whole round has left the turn where it was.
	return append(dst, g.turns.next()), nil
}
