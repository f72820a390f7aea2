package components

import (
	"slices"

	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
)

// field names the value that a bolt works on. Empty is the first.
type field string

// configureField makes sure that every input has the field.
func configureField(c Config) field {
	option := c.With.At("field")
	name := option.Text("")
	for _, fields := range c.Inputs {
		if len(fields) == 0 {
			option.Refuse("one of the bolt's inputs has no fields")
		} else if name != "" && !slices.Contains(fields, name) {
			option.Refuse("%s", suggest.Unknown("field", name, fields))
			break
		}
	}
	return field(name)
}

func (f field) position(in *runtime.Tuple) int {
	if f == "" {
		return 0
	}
	return slices.Index(in.Fields(), string(f))
}
