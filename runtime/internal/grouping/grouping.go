// Package grouping decides which of a bolt's tasks get a tuple. It does no I/O.
package grouping

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stormproof/stormproof/runtime/internal/values"
)

// Subscription is one bolt's claim on one stream.
type Subscription struct {
	// Kind is a grouping's name in the trace contract.
	Kind string
	// Tasks are the bolt's task ids, ascending. There is at least one.
	Tasks []int
	// Fields are the positions of the key's values, for fields and partial_key.
	Fields []int
	// Choose is the user's function, for custom.
	Choose func(values []any, tasks []int) []int
	// Ticket is set if a replay must reach the same task. It points to a number for the tuple in
	// hand, which unless it is 0 makes the choices that shuffle, none and partial_key leave free.
	Ticket *uint64
}

// Chooser is one sender task's state for one subscription. It is not safe for
// concurrent use.
type Chooser interface {
	// Choose appends to dst the tasks that get the tuple with this checked payload.
	// direct is the task that the sender named, and local tells whether a task is
	// in the sender's worker now. Only a custom grouping returns errors, and then
	// it appends nothing.
	Choose(dst []int, payload []byte, direct int, local func(task int) bool) ([]int, error)
}

// New returns a chooser for s. It panics on an unknown kind, which compiling a
// topology rules out.
func New(s Subscription) Chooser {
	switch s.Kind {
	case "shuffle":
		return s.pinned(newShuffle(s.Tasks))
	case "local_or_shuffle":
		return localOrShuffle{newShuffle(s.Tasks)}
	case "fields":
		return &byFields{tasks: s.Tasks, fields: s.Fields}
	case "partial_key":
		return &partialKey{tasks: s.Tasks, fields: s.Fields, sent: make([]uint64, len(s.Tasks)), ticket: s.Ticket}
	case "all":
		return fixed(s.Tasks)
	case "global":
		return fixed(s.Tasks[:1])
	case "none":
		return s.pinned(random(s.Tasks))
	case "direct":
		return named(s.Tasks)
	case "custom":
		return &custom{tasks: s.Tasks, choose: s.Choose, shown: slices.Clone(s.Tasks)}
	}
	panic(fmt.Sprintf("unknown grouping %q", s.Kind))
}

func (s Subscription) pinned(free Chooser) Chooser {
	if s.Ticket == nil {
		return free
	}
	return byTicket{free, s.Tasks, s.Ticket}
}

type byTicket struct {
	free   Chooser
	tasks  []int
	ticket *uint64
}

func (g byTicket) Choose(dst []int, payload []byte, direct int, local func(int) bool) ([]int, error) {
	if *g.ticket == 0 {
		return g.free.Choose(dst, payload, direct, local)
	}
	return append(dst, g.tasks[*g.ticket%uint64(len(g.tasks))]), nil
}

// fixed chooses the same tasks for every tuple.
type fixed []int

func (tasks fixed) Choose(dst []int, _ []byte, _ int, _ func(int) bool) ([]int, error) {
	return append(dst, tasks...), nil
}

// random chooses any one task.
type random []int

func (tasks random) Choose(dst []int, _ []byte, _ int, _ func(int) bool) ([]int, error) {
	return append(dst, tasks[rand.IntN(len(tasks))]), nil
}

// named chooses the task that the sender names, if it is one of these.
type named []int

func (tasks named) Choose(dst []int, _ []byte, direct int, _ func(int) bool) ([]int, error) {
	if _, found := slices.BinarySearch(tasks, direct); found {
		dst = append(dst, direct)
	}
	return dst, nil
}

// byFields chooses as Storm does: by the floored modulus of the key's hash.
type byFields struct{ tasks, fields []int }

func (g *byFields) Choose(dst []int, payload []byte, _ int, _ func(int) bool) ([]int, error) {
	index := int(values.JavaHash(payload, g.fields)) % len(g.tasks)
	if index < 0 {
		index += len(g.tasks)
	}
	return append(dst, g.tasks[index]), nil
}
