package grouping

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/runtime/internal/values"
)

// custom asks a user's function, and trusts nothing that it does.
type custom struct {
	tasks  []int
	choose func(values []any, tasks []int) []int
	shown  []int // the function's copy of tasks
}

func (g *custom) Choose(dst []int, payload []byte, _ int, _ func(int) bool) ([]int, error) {
	chosen, err := g.ask(payload)
	if err != nil {
		return dst, err
	}
	start := len(dst)
	for _, task := range chosen {
		if _, found := slices.BinarySearch(g.tasks, task); !found {
			return dst[:start], fmt.Errorf("the custom grouping chose task %d, which is not one of %v", task, g.tasks)
		}
		if !slices.Contains(dst[start:], task) {
			dst = append(dst, task)
		}
	}
	return dst, nil
}

func (g *custom) ask(payload []byte) (chosen []int, err error) {
	decoded, err := values.Decode(payload)
	if err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the custom grouping panicked: %v", cause)
		}
	}()
	copy(g.shown, g.tasks)
	return g.choose(decoded, g.shown), nil
}
