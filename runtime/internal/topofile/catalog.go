package topofile

import (
	"maps"
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/components"
)

// Catalog is what a program adds to the things that a file can name. The zero
// Catalog has only the built-ins.
type Catalog struct {
	// Components come before built-ins of the same name.
	Components []components.Definition
	Groupings  map[string]func(values []any, tasks []int) []int
}

func (c Catalog) definitions() []components.Definition {
	return slices.Concat(c.Components, components.BuiltIn())
}

func (c Catalog) readGrouping(at setting.Value, input *runtime.Input) {
	use, known := at.At("use"), slices.Sorted(maps.Keys(c.Groupings))
	switch {
	case input.Grouping != runtime.Custom && use.Given():
		use.Refuse(`"use" names the function of a custom grouping; add "grouping: custom"`)
	case input.Grouping != runtime.Custom:
	case len(known) == 0:
		at.At("grouping").Refuse(`the grouping "custom" needs a Go function, and this program registers none`)
	case !use.Given():
		at.At("grouping").Refuse(`the grouping "custom" needs "use", with one of %s`, setting.Quoted(known))
	default:
		if input.Choose = c.Groupings[use.Text("")]; input.Choose == nil {
			use.Refuse("%s", suggest.Unknown("custom grouping", use.Text(""), known))
		}
	}
}
