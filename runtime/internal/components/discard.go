package components

import "github.com/stormproof/stormproof/runtime"

// discard acks each input without looking at it.
type discard struct{}

func configureDiscard(Config) func() runtime.Bolt {
	return func() runtime.Bolt { return discard{} }
}

func (discard) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	out.Ack(in)
	return nil
}
