package evidence

import (
	"bytes"
	"encoding/binary"
)

// pile holds one source's spans. Their traces, texts and links are positions in
// the pile, and their shapes positions in the source.
type pile struct {
	spans   []span
	traces  [][16]byte
	links   []Ref
	offsets []int64
	values  []keptValues
	// Each text ends in letters where the next begins.
	letters  []byte
	textEnds []int
	// These guess where a trace or a text already is, to spare the run a look-up. A wrong guess costs only that.
	recentTraces [1 << 10]int32
	recentTexts  [1 << 8]int32
}

// keptValues is the text of an emit's tuple.values.
type keptValues struct{ span, text int32 }

func (p *pile) empty() {
	p.spans, p.traces, p.links, p.values = p.spans[:0], p.traces[:0], p.links[:0], p.values[:0]
	p.letters, p.textEnds, p.offsets = p.letters[:0], p.textEnds[:0], p.offsets[:0]
}

func (p *pile) addTrace(id *[16]byte) int32 {
	guess := &p.recentTraces[binary.BigEndian.Uint64(id[8:])%uint64(len(p.recentTraces))]
	if int(*guess) >= len(p.traces) || p.traces[*guess] != *id {
		*guess, p.traces = int32(len(p.traces)), append(p.traces, *id)
	}
	return *guess
}

func (p *pile) addText(text []byte) int32 {
	hash := uint8(len(text))
	for _, c := range text[max(0, len(text)-4):] {
		hash = 31*hash + c
	}
	guess := &p.recentTexts[hash]
	if int(*guess) >= len(p.textEnds) || !bytes.Equal(p.text(*guess), text) {
		p.letters = append(p.letters, text...)
		*guess, p.textEnds = int32(len(p.textEnds)), append(p.textEnds, len(p.letters))
	}
	return *guess
}

func (p *pile) addOffset(offset int64) int32 {
	p.offsets = append(p.offsets, offset)
	return int32(len(p.offsets) - 1)
}

// addValues keeps the tuple.values of the span that is added next.
func (p *pile) addValues(text []byte) {
	p.values = append(p.values, keptValues{int32(len(p.spans)), p.addText(text)})
}

func (p *pile) text(i int32) []byte {
	if i == 0 {
		return p.letters[:p.textEnds[0]]
	}
	return p.letters[p.textEnds[i-1]:p.textEnds[i]]
}
