package components

import (
	"context"
	"fmt"

	"github.com/stormproof/stormproof/runtime"
)

// sequence emits (n mod modulo, n) for n from 1 to count, or without end if count is 0.
type sequence struct {
	source
	count, modulo int
}

func configureSequence(c Config, spec *runtime.SpoutSpec) {
	model := sequence{
		source: configureSource(c, spec),
		count:  c.With.At("count").Count(0, 0),
		modulo: c.With.At("modulo").Count(10, 1),
	}
	spec.New = func() runtime.Spout { return new(model) }
}

func (s *sequence) Open(task *runtime.Task) error {
	if err := s.source.Open(task); err != nil {
		return err
	}
	if s.count > 0 && s.resumed > s.count {
		return fmt.Errorf("the checkpoint %d is past the sequence's end, %d", s.resumed, s.count)
	}
	return nil
}

func (s *sequence) Next(ctx context.Context, out *runtime.SpoutCollector) error {
	if s.count > 0 && s.next > s.count {
		return runtime.ErrExhausted
	}
	return s.emitNext(ctx, out, s.next%s.modulo, s.next)
}
