package components

import (
	"context"
	"fmt"
	"strconv"

	"github.com/stormproof/stormproof/runtime"
)

// source is what the built-in spouts share. A component's messages are numbered
// from 1 and dealt to its tasks in turn, and a message's number is its id. Each
// task's share is a partition, whose offsets count from 1.
type source struct {
	outlet
	tracked bool
	rate    float64
	pace    pacer
	task    *runtime.Task
	share   *runtime.Partition // nil unless tracked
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
	if s.task = task; s.tracked {
		s.share = task.Resume(runtime.Log{ID: strconv.Itoa(task.Index())}, s.offset())
	}
	return s.outlet.Open(task)
}

// offset is that of the next message.
func (s *source) offset() int64 { return int64((s.next-1)/s.step + 1) }

// Commit saves the id of the message before the position.
func (s *source) Commit(_ context.Context, positions []runtime.Position) error {
	return s.task.SaveCheckpoint(strconv.Itoa(int(positions[0].Offset-2)*s.step + s.task.Index() + 1))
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

// emitNext emits the task's next message, once that is due. After an error, that
// message is still the next one.
func (s *source) emitNext(ctx context.Context, out *runtime.SpoutCollector, values ...any) (err error) {
	if !s.pace.wait(ctx) {
		return runtime.ErrStopped
	}
	id := ""
	if s.tracked {
		id = strconv.Itoa(s.next)
	}
	switch {
	case s.stream != runtime.DefaultStream || len(s.direct) > 0:
		_, err = out.Send(runtime.Message{ID: id, Stream: s.stream, Values: values, Task: s.nextDirect(), Partition: s.share, Offset: s.offset()})
	case s.tracked:
		err = s.share.Emit(id, s.offset(), values...)
	default:
		err = out.Emit("", values...)
	}
	if err == nil {
		s.next += s.step
	}
	return err
}
