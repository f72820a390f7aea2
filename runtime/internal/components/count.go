package components

import (
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

// count emits each input's word with how often this task has seen it. Any value can be a word.
type count struct {
	outlet
	field field
	// seen is nil with keyed state. It is keyed by a word's payload, and a pointer lets a known word be counted without allocating.
	seen    map[string]*int64
	payload []byte
}

func configureCount(c Config, spec *runtime.BoltSpec) {
	option := c.With.At("state")
	kind := option.Text("keyed")
	if spec.KeyedState = kind == "keyed"; !spec.KeyedState && kind != "memory" {
		option.Refuse("%s", suggest.Unknown("kind of state", kind, []string{"keyed", "memory"}))
	}
	faulty(func(c Config) func() runtime.Bolt {
		model := count{outlet: outlet{stream: c.Stream}, field: configureField(c)}
		return func() runtime.Bolt {
			bolt := new(model)
			if kind == "memory" {
				bolt.seen = map[string]*int64{}
			}
			return bolt
		}
	})(c, spec)
}

func (c *count) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	if in.IsTick() {
		return nil
	}
	word := in.Values()[c.field.position(in)]
	if err := c.emit(out, in, word, c.add(in.Task(), word)); err != nil {
		return err
	}
	out.Ack(in)
	return nil
}

func (c *count) add(task *runtime.Task, word any) int64 {
	if c.seen == nil {
		counts := runtime.StateOf[any, int64](task, "counts")
		times, _ := counts.Get(word)
		counts.Put(word, times+1)
		return times + 1
	}
	c.payload, _ = values.Append(c.payload[:0], []any{word}) // it came in a tuple
	times := c.seen[string(c.payload)]
	if times == nil {
		times = new(int64)
		c.seen[string(c.payload)] = times
	}
	*times++
	return *times
}
