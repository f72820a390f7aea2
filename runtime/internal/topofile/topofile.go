// Package topofile reads a topology from its YAML file, which docs/topologies.md
// describes. Every error is one line that names the file and, for a mistake
// inside it, the line and the key.
package topofile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/components"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

const (
	defaultWorkers = 2
	// largestFile keeps a journal, given by mistake, from being read whole.
	largestFile = 4 << 20
)

// File is a topology file that has passed every check.
type File struct {
	Plan *runtime.Plan
	// Workers is how many workers the file asks for.
	Workers int
	// Source is the file's bytes, for [Parse] in another process.
	Source []byte
	// Variant is what workers must agree on beyond the plan: each component's
	// "use" and "with".
	Variant string
}

// Load reads and checks the topology file at path.
func Load(path string) (*File, error) {
	source, err := read(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read the topology file: %w", pathError.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting.Printable(path), err)
	}
	return Parse(path, source)
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.New("this is a folder; name a topology file")
	}
	source, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(source) > largestFile {
		return nil, fmt.Errorf("over %d MiB is too large for a topology file", largestFile>>20)
	}
	return source, err
}

// Parse checks a topology file's bytes. path names the file in messages, gives
// the topology's default name, and is where the paths inside it start.
func Parse(path string, source []byte) (*File, error) {
	document, err := setting.Parse(path, source)
	if err != nil {
		return nil, err
	}
	root := document.Root()
	topology := readTopology(root, path)
	workers := root.At("workers").Count(defaultWorkers, 1)
	parts := readParts(root, components.BuiltIn())
	if err := document.Err(); err != nil {
		return nil, err
	}
	inheritFields(parts)
	sourceless := standInForSourceless(parts)
	for _, p := range parts {
		p.addTo(topology, parts, filepath.Dir(path))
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
	if err := document.Err(); err != nil {
		return nil, err
	}
	variant := map[string][2]string{}
	for _, p := range parts {
		variant[p.at.Key()] = [2]string{p.definition.Name, p.at.At("with").Canonical()}
	}
	return &File{Plan: plan, Workers: workers, Source: source, Variant: fmt.Sprintf("%q", variant)}, nil
}
