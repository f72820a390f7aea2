package export

import (
	"encoding/binary"
	"slices"
)

// A producer writes most spans alike, so a protobuf span is first compared with
// earlier ones of its size. Each of its bits is one of three kinds:
//
//   - structure: tags, lengths, keys, and where varints end. These choose a layout.
//   - steady: the values of attributes that do not vary. These choose a pattern within it.
//   - free: ids, times, values that vary, and whatever the general scanner passes over.
//
// Both tables are caches of a fixed size: a collision costs one general scan.

const (
	blockSize      = 32
	maxLayoutSize  = 1024
	layoutsPerSize = 8
	patternBits    = 8
	patternProbes  = 4
)

// layouts is what a reader has learned. It learns nothing unless varies is set.
type layouts struct {
	varies func(key []byte) bool
	bySize [][]*layout
	// seen counts spans, and lessons those learned from.
	seen, lessons int
	words         []uint64
}

type layout struct {
	structure []block
	steady    []steadyWord
	// These are offsets, or absent.
	trace, id, parent, end int
	holes                  []hole
	patterns               [1 << patternBits]*pattern
}

const absent = -1

// block holds the structure of blockSize bytes.
type block struct {
	at         int
	mask, want [blockSize / 8]uint64
}

type steadyWord struct {
	at   int
	mask uint64
}

// hole is the text or the varint of an attribute that varies.
type hole struct {
	attribute, from, to int
	isInt               bool
}

type pattern struct {
	Pattern
	steady []uint64
	span   Span
}

var le = binary.LittleEndian

// match returns the span in data, less its resource, or nil if it is of no known pattern.
func (ls *layouts) match(data []byte) *Span {
	ls.seen++
	l := ls.find(data)
	if l == nil {
		return nil
	}
	slot, found := ls.slot(l, data)
	if !found {
		return nil
	}
	span := &(*slot).span
	if l.trace != absent {
		span.Trace = [16]byte(data[l.trace:])
	}
	if l.id != absent {
		span.ID = binary.BigEndian.Uint64(data[l.id:])
	}
	if l.parent != absent {
		span.Parent = binary.BigEndian.Uint64(data[l.parent:])
	}
	if l.end != absent {
		span.End = int64(le.Uint64(data[l.end:]))
	}
	for _, h := range l.holes {
		value, content := &span.Attributes[h.attribute].Value, data[h.from:h.to]
		if !h.isInt {
			value.Text = content
			continue
		}
		var number uint64
		for i := len(content) - 1; i >= 0; i-- {
			number = number<<7 | uint64(content[i]&0x7f)
		}
		value.Number = int64(number)
	}
	return span
}

func (ls *layouts) find(data []byte) *layout {
	if len(data) >= len(ls.bySize) {
		return nil
	}
	known := ls.bySize[len(data)]
	for i, l := range known {
		if l.fits(data) {
			if i > 0 {
				known[i-1], known[i] = l, known[i-1]
			}
			return l
		}
	}
	return nil
}

func (l *layout) fits(data []byte) bool {
	for i := range l.structure {
		b := &l.structure[i]
		got := (*[blockSize]byte)(data[b.at : b.at+blockSize])
		if (le.Uint64(got[0:])&b.mask[0]^b.want[0])|(le.Uint64(got[8:])&b.mask[1]^b.want[1])|
			(le.Uint64(got[16:])&b.mask[2]^b.want[2])|(le.Uint64(got[24:])&b.mask[3]^b.want[3]) != 0 {
			return false
		}
	}
	return true
}

// slot returns where data's pattern is, or should go. It leaves the steady bits in ls.words.
func (ls *layouts) slot(l *layout, data []byte) (slot **pattern, found bool) {
	words := ls.words[:len(l.steady)]
	var hash uint64
	for i, w := range l.steady {
		words[i] = le.Uint64(data[w.at:w.at+8]) & w.mask
		hash = (hash ^ hash>>32 ^ words[i]) * 0x9e3779b97f4a7c15
	}
	for probe := range uint64(patternProbes) {
		slot = &l.patterns[(hash>>(64-patternBits)+probe)%(1<<patternBits)]
		if *slot == nil {
			break
		}
		if slices.Equal((*slot).steady, words) {
			return slot, true
		}
	}
	return slot, false
}
