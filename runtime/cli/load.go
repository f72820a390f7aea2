package cli

import (
	"fmt"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

// load returns the topology in the file at path or, if that is empty, the program's own.
func (c *command) load(path string) (*topofile.File, error) {
	if path == "" {
		return c.interpret("", nil)
	}
	source, err := setting.Read(path, "topology file")
	if err != nil {
		return nil, err
	}
	return c.interpret(path, source)
}

// interpret is load for a file that has been read, perhaps by a launcher.
func (c *command) interpret(path string, source []byte) (*topofile.File, error) {
	if path != "" {
		return c.program.catalog.Parse(path, source)
	}
	plan, err := c.program.topology.Compile()
	if err != nil {
		return nil, fmt.Errorf("the topology %q: %w", c.program.topology.Name, err)
	}
	return &topofile.File{Plan: plan, Workers: topofile.DefaultWorkers}, nil
}
