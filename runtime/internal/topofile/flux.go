package topofile

import (
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/flux"
)

// ParseFlux is [Catalog.Parse] for a Flux topology. It leaves [File.Source] empty.
func (c Catalog) ParseFlux(bundle *flux.Bundle) (*File, error) {
	root, notes, err := bundle.Translate()
	if err != nil {
		return nil, err
	}
	file, err := reader{Catalog: c, path: bundle.Main.Path, commandFolder: bundle.CommandFolder, keyIsOptional: true}.read(root)
	if err == nil {
		file.Notes = notes
	}
	return file, err
}

// keyByFirstField does what Storm's PartialKeyGrouping does when it is given no fields.
func keyByFirstField(parts []*part) {
	for _, p := range parts {
		for i, input := range p.inputs {
			if fields, _ := fieldsOf(parts, input); input.Grouping == runtime.PartialKey && input.Fields == nil && len(fields) > 0 {
				p.inputs[i].Fields = fields[:1]
			}
		}
	}
}
