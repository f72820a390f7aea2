package topofile

import (
	"slices"

	"github.com/stormproof/stormproof/runtime"
)

// directory finds parts by name.
type directory map[string]*part

func newDirectory(parts []*part) directory {
	byName := directory{}
	for _, p := range slices.Backward(parts) {
		byName[p.at.Key()] = p
	}
	return byName
}

// inheritFields gives each bolt that passes values on, and declares no fields,
// those of its first input whose fields are known. Bolts may come in any order
// and form cycles, so it goes round the file, but stops only where there is news.
func inheritFields(parts []*part, byName directory) {
	heirs := map[string][]int{}
	var stops []int // in order; each is a part's position, plus len(parts) for each round
	for i, p := range parts {
		for _, input := range p.inputs {
			heirs[input.From] = append(heirs[input.From], i)
		}
		stops = append(stops, i)
	}
	for len(stops) > 0 {
		now := stops[0]
		p := parts[now%len(parts)]
		if stops = stops[1:]; !p.inherit(byName) {
			continue
		}
		for _, heir := range heirs[p.at.Key()] {
			next := now + (heir-now%len(parts)+len(parts))%len(parts)
			if i, planned := slices.BinarySearch(stops, next); !planned {
				stops = slices.Insert(stops, i, next)
			}
		}
	}
}

// inherit reports whether the part has found the fields that it waited for.
func (p *part) inherit(byName directory) bool {
	if !p.awaitsFields() {
		return false
	}
	for _, input := range p.inputs {
		if fields, known := byName.fieldsOf(input); known {
			p.streams[p.outlet] = fields
			return true
		}
	}
	return false
}

// standInForSourceless returns the bolts that found no fields to inherit. The
// usual cause is a misspelt input, which Compile reports best. So that it does not
// blame their subscribers first, they get a stand-in field and lose their keys.
func standInForSourceless(parts []*part, byName directory) (sourceless []*part) {
	for _, p := range parts {
		if p.awaitsFields() {
			p.streams[p.outlet], sourceless = standIn, append(sourceless, p)
		}
	}
	for _, p := range parts {
		for i, input := range p.inputs {
			if fields, _ := byName.fieldsOf(input); slices.Equal(fields, standIn) {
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

func (d directory) fieldsOf(input runtime.Input) (fields []string, known bool) {
	if p := d[input.From]; p != nil {
		fields, known = p.streams[input.Stream]
	}
	return fields, known
}

// inputFields returns the fields of each input, or nil unless all are known.
func (p *part) inputFields(byName directory) (inputs [][]string) {
	for _, input := range p.inputs {
		fields, known := byName.fieldsOf(input)
		if !known || slices.Equal(fields, standIn) {
			return nil
		}
		inputs = append(inputs, fields)
	}
	return inputs
}
