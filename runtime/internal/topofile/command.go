package topofile

import (
	"encoding/json"
	"fmt"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/components"
	"github.com/stormproof/stormproof/runtime/internal/multilang"
)

// commandKeys are for a spout that is a command, and for no other component.
var commandKeys = []string{"durable", "end_when_idle"}

// readCommand defines a component that is a child process.
func readCommand(at setting.Value, role, folder string) components.Definition {
	command := at.At("command")
	if at.At("use").Given() {
		command.Refuse(`give "use" or "command", not both`)
	}
	config := multilang.Config{Command: command.Words(), Folder: folder, Conf: map[string]any{}, Idle: at.At("end_when_idle").Duration(0)}
	if err := config.Check(); err != nil {
		command.Refuse("%v", err)
	}
	definition := components.Definition{Name: fmt.Sprintf("the command %q", config.Command), DeclaresStreams: true}
	for _, entry := range at.At("with").Entries() {
		config.Conf[entry.Key()] = json.RawMessage(entry.JSON())
	}
	if role == "bolt" {
		definition.Bolt = func(_ components.Config, spec *runtime.BoltSpec) { spec.New = multilang.Bolt(config) }
		return definition
	}
	durable := at.At("durable").Bool(false)
	definition.Spout = func(_ components.Config, spec *runtime.SpoutSpec) {
		spec.New, spec.OwnReplay, spec.Durable = multilang.Spout(config), true, durable
	}
	return definition
}
