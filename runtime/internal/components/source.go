package components

import (
	"context"
	"fmt"
	"strconv"

	"github.com/stormproof/stormproof/runtime"
)

// source is what the built-in spouts share. A component's messages are numbered
// from 1 and dealt to its tasks in turn, and a message's number is its id.
type source struct {
	outlet
	tracked bool
	rate    float64
	pace    pacer
	// next is the number of this task's next message, and resumed that of its checkpoint, or 0.
	next, step, resumed int
}

func configureSource(c Config, spec *runtime.SpoutSpec) source {
	spec.Durable = c.With.At("tracked").Bool(true)
	return source{outlet: outlet{stream: c.Stream}, tracked: spec.Durable, rate: c.With.At("rate").Amount()}
}

func (s *source) Open(task *runtime.Task) error {
	s.pace = newPacer(s.rate, task.Index(), task.Parallelism())
	if err := s.resume(task.Checkpoint(), task.Index(), task.Parallelism()); err != nil {
		return err
	}
	return s.outlet.Open(task)
}

func (s *source) resume(checkpoint string, index, parallelism int) error {
	s.next, s.step = index+1, parallelism
	if checkpoint == "" {
		return nil
	}
	n, err := strconv.Atoi(checkpoint)
	if err != nil || n < 1 || (n-1)%parallelism != index || n+parallelism < n {
		return fmt.Errorf("the checkpoint %q is not the id of one of this task's messages", checkpoint)
	}
	s.resumed, s.next = n, n+parallelism
	return nil
}

// emitNext calls emit with the id of the task's next message, once that is due.
// After an error, that message is still the next one.
func (s *source) emitNext(ctx context.Context, emit func(id string) error) error {
	if !s.pace.wait(ctx) {
		return runtime.ErrStopped
	}
	id := ""
	if s.tracked {
		id = strconv.Itoa(s.next)
	}
	if err := emit(id); err != nil {
		return err
	}
	s.next += s.step
	return nil
}
