package topofile

import (
	"maps"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/components"
)

// declare asks a component that is no built-in what it emits. The file may rename
// those fields, and add streams.
func (p *part) declare(folder string) {
	config := components.Config{With: p.at.At("with"), Folder: folder}
	var fields []string
	var streams map[string][]string
	if p.definition.Spout != nil {
		p.definition.Spout(config, &p.spout)
		fields, streams = p.spout.Fields, p.spout.Streams
	} else {
		p.definition.Bolt(config, &p.bolt)
		fields, streams = p.bolt.Fields, p.bolt.Streams
	}
	own := map[string][]string{}
	if maps.Copy(own, streams); fields != nil {
		own[runtime.DefaultStream] = fields
	}
	for name, fields := range own {
		if given, renamed := p.streams[name]; !renamed {
			p.streams[name] = fields
		} else if len(given) != len(fields) {
			p.declaration(name).Refuse("%s emits %q on this stream, so it needs that many fields", p.definition.Name, fields)
		}
	}
}
