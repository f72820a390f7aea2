package cli

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"os"

	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/flux"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

// maxWorkers keeps a slip of the finger from filling the machine with processes.
const maxWorkers = 256

// reading is all that files, flags and variables say of a topology. A launcher
// hands it to its workers, who so build the same topology without any of those.
type reading struct {
	Text []byte
	Flux *flux.Bundle
}

// load returns the topology in the file at path or, if that is empty, the program's own.
func (c *command) load(path string) (*topofile.File, error) {
	r, err := c.read(path)
	if err != nil {
		return nil, err
	}
	if r.Flux == nil {
		if err := c.refuseFluxFlags(); err != nil {
			return nil, err
		}
	}
	var source bytes.Buffer
	if err := gob.NewEncoder(&source).Encode(r); err != nil {
		return nil, err
	}
	file, err := c.interpret(path, source.Bytes())
	if err != nil {
		return nil, explainPlaceholder(err, r.Flux != nil)
	}
	for _, note := range file.Notes {
		fmt.Fprintln(os.Stderr, "Note:", printable.Line(note))
	}
	file.Source = source.Bytes()
	return file, nil
}

func (c *command) read(path string) (r reading, err error) {
	if path == "" {
		return r, nil
	}
	if r.Text, err = setting.Read(path, "topology file"); err != nil {
		return r, err
	}
	r.Flux, err = c.gatherFlux(path, r.Text)
	return r, explainPlaceholder(err, true)
}

// interpret builds the topology from an encoded [reading].
func (c *command) interpret(path string, source []byte) (*topofile.File, error) {
	var r reading
	switch err := gob.NewDecoder(bytes.NewReader(source)).Decode(&r); {
	case err != nil:
		return nil, fmt.Errorf("cannot read the launcher's topology: %w", err)
	case r.Flux != nil:
		return c.program.catalog.ParseFlux(r.Flux)
	case path != "":
		return c.program.catalog.Parse(path, r.Text)
	}
	plan, err := c.program.topology.Compile()
	if err != nil {
		return nil, fmt.Errorf("the topology %q: %w", c.program.topology.Name, err)
	}
	return &topofile.File{Plan: plan, Workers: topofile.DefaultWorkers}, nil
}

// workerCount returns the value of --workers, or else the file's, if a run can have so many.
func (c *command) workerCount(file *topofile.File, workers int) (int, error) {
	if !c.Changed("workers") {
		workers = file.Workers
	}
	if workers < 1 || workers > maxWorkers {
		return 0, fmt.Errorf("workers must be from 1 to %d, not %d", maxWorkers, workers)
	}
	if l := (*core.Plan)(file.Plan).Layout(); workers < l.Quorum {
		return 0, fmt.Errorf("%s: a quorum of %d can never be met with workers: %d", cmp.Or(c.Arg(0), l.Name), l.Quorum, workers)
	}
	return workers, nil
}
