package flux

import (
	"maps"
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
)

const (
	shellSpout = "org.apache.storm.flux.wrappers.spouts.FluxShellSpout"
	shellBolt  = "org.apache.storm.flux.wrappers.bolts.FluxShellBolt"
)

// shellMethods names each config method's arguments.
var shellMethods = map[string][]string{
	"setDefaultStream":   {"fields"},
	"setNamedStream":     {"stream", "fields"},
	"addComponentConfig": {"key", "value"},
	"setComponentConfig": {"settings"},
}

// readShell fills in a shell component's command and streams, and adds to its config.
func readShell(at, part, config setting.Value) {
	refuseJava(at, "properties", "factory", "factoryArgs")
	args := at.At("constructorArgs").List()
	if len(args) < 1 || len(args) > 2 || !args[0].IsList() {
		at.At("constructorArgs").Refuse("expected a command and perhaps its fields, such as [[python3, split.py], [word]]")
		return
	}
	part.Set("command", args[0])
	if len(args) == 2 {
		part.Set("fields", args[1])
	}
	streams := at.At("configMethods").NewMap()
	for _, call := range at.At("configMethods").List() {
		call.AllowOnly("key", "name", "args")
		method, args := required(call, "name"), call.At("args").List()
		switch wanted, known := shellMethods[method]; {
		case !known:
			call.At("name").Refuse("%s", suggest.Unknown("method", method, slices.Sorted(maps.Keys(shellMethods))))
		case len(args) != len(wanted):
			call.At("args").Refuse("%s takes %v", method, wanted)
		case method == "addComponentConfig":
			config.Set(args[0].Text(""), args[1])
		case method == "setComponentConfig":
			addConfig(config, args[0])
		case method == "setDefaultStream" || args[0].Text("") == runtime.DefaultStream:
			part.Set("fields", args[len(args)-1])
		default:
			streams.Set(args[0].Text(""), args[1])
		}
	}
	part.Set("streams", streams)
}
