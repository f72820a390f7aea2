package topofile

import (
	"maps"
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/components"
)

// readStreams reads the declared streams and settles which one the part emits on.
func (p *part) readStreams() {
	p.streams = map[string][]string{}
	if fields := p.at.At("fields").Names(); len(fields) > 0 || fields != nil && p.definition.Emits() {
		p.streams[runtime.DefaultStream] = fields
	}
	for _, stream := range p.at.At("streams").Entries() {
		if _, declared := p.streams[stream.Key()]; declared {
			stream.Refuse(`the stream "default" is already declared by "fields"`)
		}
		p.streams[stream.Key()] = stream.Names()
	}
	if p.definition.DeclaresStreams {
		return
	}
	declared := slices.Sorted(maps.Keys(p.streams))
	if !p.definition.Emits() {
		if len(declared) > 0 {
			p.declaration(declared[0]).Refuse("%s emits nothing, so it has no fields to declare", p.definition.Name)
		}
		return
	}
	declared = slices.DeleteFunc(declared, func(name string) bool { return name == p.at.At("dead_letter").Text("") })
	p.outlet = chooseOutlet(p.at.At("with", components.StreamOption), declared)
	if p.streams[p.outlet] != nil {
		return
	}
	if delete(p.streams, p.outlet); !p.definition.PassesOn {
		p.streams[p.outlet] = p.definition.Fields
	}
}

// declareDeadLetters does early what compiling would, so that the stream's subscribers find its fields.
func (p *part) declareDeadLetters() {
	option := p.at.At("dead_letter")
	if p.deadLetter = option.Text(p.spout.DeadLetter); option.Given() && p.deadLetter == "" {
		option.Refuse("name the stream for dead letters, such as dead")
	}
	if _, declared := p.streams[p.deadLetter]; p.deadLetter != "" && !declared && len(p.streams) > 0 {
		p.streams[p.deadLetter] = p.streams[slices.Min(slices.Collect(maps.Keys(p.streams)))]
	}
}

func chooseOutlet(option setting.Value, declared []string) string {
	outlet := option.Text(runtime.DefaultStream)
	switch {
	case len(declared) == 0 || slices.Contains(declared, outlet):
	case option.Given():
		option.Refuse("%s", suggest.Unknown("stream", outlet, declared))
	case len(declared) == 1:
		return declared[0]
	default:
		option.Refuse("name the stream to emit on; use one of %s", setting.Quoted(declared))
	}
	return outlet
}

// declaration returns the place where a stream is declared, or would be.
func (p *part) declaration(stream string) setting.Value {
	if named := p.at.At("streams", stream); named.Given() {
		return named
	}
	return p.at.At("fields")
}

// checkWidth refuses an outlet with more or fewer fields than the part emits values.
func (p *part) checkWidth(inputs [][]string) {
	fields, at := p.streams[p.outlet], p.declaration(p.outlet)
	if natural := p.definition.Fields; len(natural) > 0 && len(fields) != len(natural) {
		at.Refuse("%s emits values such as [%s], so it needs that many fields, not [%s]",
			p.definition.Name, setting.Quoted(natural), setting.Quoted(fields))
	}
	for i, input := range inputs {
		if p.definition.PassesOn && len(input) != len(fields) {
			if !at.Given() {
				at = p.at.At("inputs").List()[i]
			}
			at.Refuse("%s passes on [%s] from %q, which do not fit its fields [%s]",
				p.definition.Name, setting.Quoted(input), p.inputs[i].From, setting.Quoted(fields))
		}
	}
}
