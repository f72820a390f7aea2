package components

import "github.com/stormproof/stormproof/runtime"

// relay emits each input again, copies times.
type relay struct {
	outlet
	copies int
}

func configureRelay(c Config) func() runtime.Bolt {
	model := relay{outlet: outlet{stream: c.Stream}, copies: c.With.At("copies").Count(1, 0)}
	return func() runtime.Bolt { return new(model) }
}

func (r *relay) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	if in.IsTick() {
		return nil
	}
	for range r.copies {
		if err := r.emit(out, in, in.Values()...); err != nil {
			return err
		}
	}
	out.Ack(in)
	return nil
}
