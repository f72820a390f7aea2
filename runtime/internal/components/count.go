package components

import (
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

// count emits each input's word with how often this task has seen it. Any value
// can be a word.
type count struct {
	outlet
	field field
	// seen is keyed by a word's payload. A pointer lets a known word be counted without allocating.
	seen    map[string]*int64
	payload []byte
}

func configureCount(c Config) func() runtime.Bolt {
	field := configureField(c)
	return func() runtime.Bolt {
		return &count{outlet: outlet{stream: c.Stream}, field: field, seen: map[string]*int64{}}
	}
}

func (c *count) Execute(in *runtime.Tuple, out *runtime.Collector) (err error) {
	if in.IsTick() {
		return nil
	}
	word := in.Values()[c.field.position(in)]
	if c.payload, err = values.Append(c.payload[:0], []any{word}); err != nil {
		return err
	}
	times := c.seen[string(c.payload)]
	if times == nil {
		times = new(int64)
		c.seen[string(c.payload)] = times
	}
	*times++
	if err := c.emit(out, in, word, *times); err != nil {
		return err
	}
	out.Ack(in)
	return nil
}
