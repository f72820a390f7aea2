package topofile

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/components"
)

var (
	spoutKeys  = slices.Concat(commonKeys, commandKeys, []string{"unique_ids", "dead_letter"})
	boltKeys   = slices.Concat(commonKeys, []string{"inputs", "tick", "stateful"})
	commonKeys = []string{"use", "command", "with", "parallelism", "fields", "streams"}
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
	outlet     string
	deadLetter string
	inputs     []runtime.Input
	tick       time.Duration
	// One of these holds what a component that declares its streams said of itself.
	spout runtime.SpoutSpec
	bolt  runtime.BoltSpec
}

func (r reader) readParts(root setting.Value) []*part {
	var parts []*part
	for _, at := range root.At("spouts").Entries() {
		parts = append(parts, r.readPart(at, "spout", spoutKeys))
	}
	for _, at := range root.At("bolts").Entries() {
		p := r.readPart(at, "bolt", boltKeys)
		p.tick = at.At("tick").Duration(p.bolt.Tick)
		for _, input := range at.At("inputs").List() {
			p.inputs = append(p.inputs, r.readInput(input))
		}
		if len(p.inputs) == 0 {
			at.Refuse(`a bolt needs "inputs", such as [{from: NAME}]`)
		}
		parts = append(parts, p)
	}
	return parts
}

func (r reader) readPart(at setting.Value, role string, keys []string) *part {
	at.AllowOnly("key", keys...)
	p := &part{at: at}
	if at.At("command").Given() {
		p.definition = readCommand(at, role, r.commandFolder)
	} else {
		p.definition = readUse(at, role, r.definitions())
		for _, key := range commandKeys {
			if at.At(key).Given() {
				at.At(key).Refuse(`this is only for a spout with a "command"`)
			}
		}
	}
	if !at.At("command").Given() {
		at.At("with").AllowOnly("option", p.definition.Options...)
	}
	if p.readStreams(); p.definition.DeclaresStreams {
		p.declare(filepath.Dir(r.path))
	}
	p.declareDeadLetters()
	p.parallelism = at.At("parallelism").Count(max(p.spout.Parallelism, p.bolt.Parallelism, 1), 1)
	return p
}

func readUse(at setting.Value, role string, definitions []components.Definition) components.Definition {
	use := at.At("use")
	name := use.Text("")
	var known []string
	var misplaced string
	for _, d := range definitions {
		switch {
		case strings.EqualFold(d.Name, name) && roleOf(d) == role:
			return d
		case strings.EqualFold(d.Name, name):
			misplaced = roleOf(d)
		case roleOf(d) == role:
			known = append(known, d.Name)
		}
	}
	if misplaced != "" {
		use.Refuse("%q is a %s; move it under %q", name, misplaced, misplaced+"s")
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
func (p *part) addTo(topology *runtime.Topology, byName directory, folder string) {
	config := components.Config{With: p.at.At("with"), Folder: folder, Stream: p.outlet, Inputs: p.inputFields(byName)}
	p.checkWidth(config.Inputs)
	named := maps.Clone(p.streams)
	var fields []string
	// Compile places a mistake by how the stream was declared, so keep to the file's way.
	if !p.at.At("streams", runtime.DefaultStream).Given() {
		fields = named[runtime.DefaultStream]
		delete(named, runtime.DefaultStream)
	}
	if spec := p.spout; p.definition.Spout != nil {
		spec.Name, spec.Parallelism, spec.Fields, spec.Streams = p.at.Key(), p.parallelism, fields, named
		if !p.definition.DeclaresStreams {
			p.definition.Spout(config, &spec)
		}
		unique := p.at.At("unique_ids")
		if spec.UniqueIDs = unique.Bool(spec.UniqueIDs || spec.Durable); spec.Durable && !spec.UniqueIDs {
			unique.Refuse("a durable spout's ids are unique")
		}
		spec.DeadLetter = p.deadLetter
		topology.AddSpout(spec)
		return
	}
	spec := p.bolt
	spec.Name, spec.Parallelism, spec.Fields, spec.Streams = p.at.Key(), p.parallelism, fields, named
	if spec.Inputs, spec.Tick = p.inputs, p.tick; !p.definition.DeclaresStreams {
		p.definition.Bolt(config, &spec)
	}
	spec.Stateful = p.at.At("stateful").Bool(spec.Stateful)
	topology.AddBolt(spec)
}
