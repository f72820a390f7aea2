package components

import (
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/runtime"
)

// split emits each run of characters between white space.
type split struct {
	outlet
	field field
}

func configureSplit(c Config) func() runtime.Bolt {
	model := split{outlet: outlet{stream: c.Stream}, field: configureField(c)}
	return func() runtime.Bolt { return new(model) }
}

func (s *split) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	if in.IsTick() {
		return nil
	}
	position := s.field.position(in)
	text, ok := in.Values()[position].(string)
	if !ok {
		return fmt.Errorf("split needs a string, but the field %q holds %T", in.Fields()[position], in.Values()[position])
	}
	for word := range strings.FieldsSeq(text) {
		if err := s.emit(out, in, word); err != nil {
			return err
		}
	}
	out.Ack(in)
	return nil
}
