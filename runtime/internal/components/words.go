package components

import (
	"context"

	"github.com/stormproof/stormproof/runtime"
)

// words is a sequence that emits a list's words in turn.
type words struct {
	sequence
	list []string
}

func configureWords(c Config, spec *runtime.SpoutSpec) {
	model := words{sequence{source: configureSource(c, spec), count: c.With.At("count").Count(0, 0)}, c.With.At("list").Names()}
	if len(model.list) == 0 {
		c.With.Refuse(`words needs the option "list", such as [red, green]`)
	}
	spec.New = func() runtime.Spout { return new(model) }
}

func (w *words) Next(ctx context.Context, out *runtime.SpoutCollector) error {
	if w.count > 0 && w.next > w.count {
		return runtime.ErrExhausted
	}
	return w.emitNext(ctx, out, w.list[(w.next-1)%len(w.list)])
}
