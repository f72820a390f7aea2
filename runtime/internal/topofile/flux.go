package topofile

import (
	"maps"
	"slices"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/flux"
)

// ParseFlux is [Catalog.Parse] for a Flux topology. It leaves [File.Source] empty.
func (c Catalog) ParseFlux(bundle *flux.Bundle) (*File, error) {
	root, notes, err := bundle.Translate(c.standIns())
	if err != nil {
		return nil, err
	}
	file, err := reader{Catalog: c, path: bundle.Main.Path, commandFolder: bundle.CommandFolder, keyIsOptional: true}.read(root)
	if err == nil {
		file.Notes = notes
	}
	return file, err
}

// standIns lists what --class can name.
func (c Catalog) standIns() flux.StandIns {
	names := flux.StandIns{"grouping": slices.Sorted(maps.Keys(c.Groupings))}
	for _, d := range c.definitions() {
		names[roleOf(d)] = append(names[roleOf(d)], d.Name)
	}
	for _, grouping := range groupings {
		if grouping != runtime.Custom {
			names["grouping"] = append(names["grouping"], string(grouping))
		}
	}
	return names
}

// keyByFirstField does what Storm's PartialKeyGrouping does when it is given no fields.
func keyByFirstField(parts []*part, byName directory) {
	for _, p := range parts {
		for i, input := range p.inputs {
			if fields, _ := byName.fieldsOf(input); input.Grouping == runtime.PartialKey && input.Fields == nil && len(fields) > 0 {
				p.inputs[i].Fields = fields[:1]
			}
		}
	}
}
