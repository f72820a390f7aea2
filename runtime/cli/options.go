package cli

import (
	"reflect"
	"strings"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/components"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

// Option adds a program's own code to [Main].
type Option struct{ apply func(*program) }

// program is what a command line can run.
type program struct {
	catalog  topofile.Catalog
	topology *runtime.Topology
}

// Topology is run when the command line names no file. Every worker process calls
// Main anew, without the user's arguments, and must build the same topology.
func Topology(topology *runtime.Topology) Option {
	return Option{func(p *program) { p.topology = topology }}
}

// Spout lets a topology file say `use: NAME`, with the spec's Name. The file gives
// the component its own name, and may override the parallelism and the fields.
func Spout(spec runtime.SpoutSpec) Option {
	return SpoutWith(spec.Name, func(struct{}) (runtime.SpoutSpec, error) { return spec, nil })
}

// Bolt is like [Spout]. The file also gives the inputs.
func Bolt(spec runtime.BoltSpec) Option {
	return BoltWith(spec.Name, func(struct{}) (runtime.BoltSpec, error) { return spec, nil })
}

// SpoutWith is [Spout] for a spout with options. The file's "with" is decoded into
// the struct Options, by its yaml tags or lower-case field names. An unknown option
// or an error from build is reported with its line, before any worker starts.
func SpoutWith[Options any](name string, build func(Options) (runtime.SpoutSpec, error)) Option {
	return register[Options](components.Definition{Name: name, Spout: configure(build)})
}

// BoltWith is like [SpoutWith].
func BoltWith[Options any](name string, build func(Options) (runtime.BoltSpec, error)) Option {
	return register[Options](components.Definition{Name: name, Bolt: configure(build)})
}

// Grouping lets a file's input say `grouping: custom, use: NAME`. See [runtime.Input.Choose].
func Grouping(name string, choose func(values []any, tasks []int) []int) Option {
	return Option{func(p *program) {
		if p.catalog.Groupings == nil {
			p.catalog.Groupings = map[string]func([]any, []int) []int{}
		}
		p.catalog.Groupings[name] = choose
	}}
}

func register[Options any](definition components.Definition) Option {
	definition.DeclaresStreams, definition.Options = true, yamlKeys(reflect.TypeFor[Options]())
	return Option{func(p *program) { p.catalog.Components = append(p.catalog.Components, definition) }}
}

func configure[Options, Spec any](build func(Options) (Spec, error)) func(components.Config, *Spec) {
	return func(config components.Config, spec *Spec) {
		var options Options
		if config.With.Decode(&options); config.With.Failed() {
			return
		}
		var err error
		if *spec, err = build(options); err != nil {
			config.With.Refuse("%v", err)
		}
	}
}

// yamlKeys lists the keys that yaml decodes into a struct.
func yamlKeys(options reflect.Type) (keys []string) {
	if options.Kind() != reflect.Struct {
		panic("cli: a component's options must be a struct, not " + options.String())
	}
	for field := range options.Fields() {
		switch key, flags, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case strings.Contains(flags, "inline") && field.Type.Kind() == reflect.Struct:
			keys = append(keys, yamlKeys(field.Type)...)
		case !field.IsExported() || key == "-":
		case key == "":
			keys = append(keys, strings.ToLower(field.Name))
		default:
			keys = append(keys, key)
		}
	}
	return keys
}
