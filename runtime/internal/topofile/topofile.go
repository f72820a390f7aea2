// Package topofile reads a topology from its YAML file, which docs/topologies.md
// describes. Every error is one line that names the file and, for a mistake
// inside it, the line and the key.
package topofile

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// DefaultWorkers is how many workers a launcher starts unless told.
const DefaultWorkers = 2

// File is a topology file that has passed every check.
type File struct {
	Topology *runtime.Topology
	Plan     *runtime.Plan
	// Workers is how many workers the file asks for.
	Workers int
	// Source is what another process needs to build the same topology.
	Source []byte
	// Variant is what workers must agree on beyond the plan: each component's
	// "use" and "with".
	Variant string
	// Expect is the file's own claims about its runs.
	Expect *expect.List
	// Allow lists the rules that only warn, and the warnings that --strict spares.
	Allow []string
	// Notes tell of things in the file that have no effect.
	Notes []string
}

// Load reads and checks the topology file at path.
func Load(path string) (*File, error) {
	source, err := setting.Read(path, "topology file")
	if err != nil {
		return nil, err
	}
	return Parse(path, source)
}

// Parse is [Catalog.Parse] with only the built-ins.
func Parse(path string, source []byte) (*File, error) { return Catalog{}.Parse(path, source) }

// Parse checks a topology file's bytes. path names the file in messages, gives
// the topology's default name, and is where the paths inside it start.
func (c Catalog) Parse(path string, source []byte) (*File, error) {
	document, err := setting.Parse(path, source)
	if err != nil {
		return nil, err
	}
	file, err := reader{Catalog: c, path: path, commandFolder: filepath.Dir(path)}.read(document.Root())
	if err == nil {
		file.Source = source
	}
	return file, err
}

// reader holds what a topology's reading depends on, besides its text.
type reader struct {
	Catalog
	path, commandFolder string
	// keyIsOptional lets a partial_key without fields go by the first field.
	keyIsOptional bool
}

func (r reader) read(root setting.Value) (*File, error) {
	topology := readTopology(root, r.path)
	expectations := expect.Read(root.At(expect.Key))
	topology.RecordValues = topology.RecordValues || expectations.NeedValues()
	workers := root.At("workers").Count(DefaultWorkers, 1)
	allow := readAllow(root.At("allow"))
	parts := r.readParts(root)
	if err := root.Err(); err != nil {
		return nil, err
	}
	byName := newDirectory(parts)
	inheritFields(parts, byName)
	if r.keyIsOptional {
		keyByFirstField(parts, byName)
	}
	sourceless := standInForSourceless(parts, byName)
	for _, p := range parts {
		if p.addTo(topology, byName, filepath.Dir(r.path)); root.Failed() {
			return nil, root.Err()
		}
	}

	plan, err := topology.Compile()
	if mistake, ok := errors.AsType[*layout.Error](err); ok {
		root.At(mistake.Path...).Refuse("%s", mistake.Message)
	} else if err != nil {
		root.Refuse("%v", err)
	}
	for _, p := range sourceless {
		p.at.Refuse(`no spout feeds this bolt, so it has no fields to take over; declare "fields"`)
	}
	if err := root.Err(); err != nil {
		return nil, err
	}
	if checkFit(expectations, (*core.Plan)(plan).Layout()); root.Err() != nil {
		return nil, root.Err()
	}
	variant := map[string][2]string{}
	for _, p := range parts {
		variant[p.at.Key()] = [2]string{p.definition.Name, p.at.At("with").Canonical()}
	}
	return &File{Topology: topology, Plan: plan, Workers: workers, Expect: expectations, Allow: allow, Variant: fmt.Sprintf("%q", variant)}, nil
}
