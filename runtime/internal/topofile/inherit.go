package topofile

import (
	"slices"

	"github.com/stormproof/stormproof/runtime"
)

// inheritFields gives each bolt that passes values on, and declares no fields,
// those of its first input whose fields are known. Bolts may come in any order
// and form cycles, so it goes round until nothing changes.
func inheritFields(parts []*part) {
	for changed := true; changed; {
		changed = false
		for _, p := range parts {
			for _, input := range p.inputs {
				if !p.awaitsFields() {
					break
				}
				if fields, known := fieldsOf(parts, input); known {
					p.streams[p.outlet], changed = fields, true
				}
			}
		}
	}
}

// standInForSourceless returns the bolts that found no fields to inherit. The
// usual cause is a misspelt input, which Compile reports best. So that it does not
// blame their subscribers first, they get a stand-in field and lose their keys.
func standInForSourceless(parts []*part) (sourceless []*part) {
	for _, p := range parts {
		if p.awaitsFields() {
			p.streams[p.outlet], sourceless = standIn, append(sourceless, p)
		}
	}
	for _, p := range parts {
		for i, input := range p.inputs {
			if fields, _ := fieldsOf(parts, input); slices.Equal(fields, standIn) {
				p.inputs[i].Grouping, p.inputs[i].Fields = runtime.Shuffle, nil
			}
		}
	}
	return sourceless
}

var standIn = []string{"__unknown"}

func (p *part) awaitsFields() bool {
	_, known := p.streams[p.outlet]
	return p.definition.PassesOn && !known
}

func fieldsOf(parts []*part, input runtime.Input) (fields []string, known bool) {
	for _, p := range parts {
		if p.at.Key() == input.From {
			fields, known = p.streams[input.Stream]
			return fields, known
		}
	}
	return nil, false
}

// inputFields returns the fields of each input, or nil unless all are known.
func (p *part) inputFields(parts []*part) (inputs [][]string) {
	for _, input := range p.inputs {
		fields, known := fieldsOf(parts, input)
		if !known || slices.Equal(fields, standIn) {
			return nil
		}
		inputs = append(inputs, fields)
	}
	return inputs
}
