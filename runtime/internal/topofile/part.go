package topofile

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/components"
)

var (
	spoutKeys = []string{"use", "with", "parallelism", "fields", "streams"}
	boltKeys  = append(slices.Clip(spoutKeys), "inputs", "tick")
)

// part is one spout or bolt of the file.
type part struct {
	at          setting.Value
	definition  components.Definition
	parallelism int
	// streams holds the fields of each stream, the default one too.
	streams map[string][]string
	// outlet is the stream that the part emits on. It is missing from streams
	// while its fields are still to be taken from an input.
	outlet string
	inputs []runtime.Input
	tick   time.Duration
}

func readParts(root setting.Value, definitions []components.Definition) []*part {
	var parts []*part
	for _, at := range root.At("spouts").Entries() {
		parts = append(parts, readPart(at, "spout", spoutKeys, definitions))
	}
	for _, at := range root.At("bolts").Entries() {
		p := readPart(at, "bolt", boltKeys, definitions)
		p.tick = at.At("tick").Duration(0)
		for _, input := range at.At("inputs").List() {
			p.inputs = append(p.inputs, readInput(input))
		}
		if len(p.inputs) == 0 {
			at.Refuse(`a bolt needs "inputs", such as [{from: NAME}]`)
		}
		parts = append(parts, p)
	}
	return parts
}

func readPart(at setting.Value, role string, keys []string, definitions []components.Definition) *part {
	if command := at.At("command"); command.Given() {
		command.Refuse(`components in other languages are not supported; name a built-in with "use"`)
	}
	at.AllowOnly("key", keys...)
	p := &part{at: at, definition: readUse(at, role, definitions), parallelism: at.At("parallelism").Count(1, 1)}
	at.At("with").AllowOnly("option", p.definition.Options...)
	p.readStreams()
	return p
}

func readUse(at setting.Value, role string, definitions []components.Definition) components.Definition {
	use := at.At("use")
	name := use.Text("")
	var known []string
	for _, d := range definitions {
		switch {
		case strings.EqualFold(d.Name, name) && roleOf(d) == role:
			return d
		case strings.EqualFold(d.Name, name):
			use.Refuse("%q is a %s; move it under %q", name, roleOf(d), roleOf(d)+"s")
		case roleOf(d) == role:
			known = append(known, d.Name)
		}
	}
	if !use.Given() {
		at.Refuse(`a %s needs "use", with one of %s`, role, setting.Quoted(known))
	}
	use.Refuse("%s", suggest.Unknown(role, name, known))
	return components.Definition{}
}

func roleOf(d components.Definition) string {
	if d.Spout != nil {
		return "spout"
	}
	return "bolt"
}

// addTo checks the part's options against its inputs, and adds it to the topology.
func (p *part) addTo(topology *runtime.Topology, parts []*part, folder string) {
	config := components.Config{With: p.at.At("with"), Folder: folder, Stream: p.outlet, Inputs: p.inputFields(parts)}
	p.checkWidth(config.Inputs)
	named := maps.Clone(p.streams)
	var fields []string
	// Compile places a mistake by how the stream was declared, so keep to the file's way.
	if !p.at.At("streams", runtime.DefaultStream).Given() {
		fields = named[runtime.DefaultStream]
		delete(named, runtime.DefaultStream)
	}
	if p.definition.Spout != nil {
		spec := runtime.SpoutSpec{Name: p.at.Key(), Parallelism: p.parallelism, Fields: fields, Streams: named}
		p.definition.Spout(config, &spec)
		topology.AddSpout(spec)
		return
	}
	spec := runtime.BoltSpec{
		Name: p.at.Key(), Parallelism: p.parallelism, Fields: fields, Streams: named, Inputs: p.inputs, Tick: p.tick,
	}
	p.definition.Bolt(config, &spec)
	topology.AddBolt(spec)
}
