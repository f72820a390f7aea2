package export

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A lesson costs several general scans, so spans that never repeat get few.
const (
	freeLessons    = 256
	spansPerLesson = 128
	// maxLessons bounds memory: after so many, all is forgotten.
	maxLessons = 1024
)

// learn makes match know the likes of a sound span that has no links.
func (ls *layouts) learn(data []byte) {
	if ls.varies == nil || len(data) < blockSize || len(data) >= maxLayoutSize || ls.lessons >= freeLessons+ls.seen/spansPerLesson {
		return
	}
	if ls.lessons%maxLessons == 0 {
		ls.bySize, ls.words = make([][]*layout, maxLayoutSize), make([]uint64, maxLayoutSize/8)
	}
	ls.lessons++
	data = bytes.Clone(data)
	l := ls.find(data)
	if l == nil {
		l = newLayout(data, ls.varies)
		known := ls.bySize[len(data)]
		ls.bySize[len(data)] = append(known[:min(len(known), layoutsPerSize-1)], l)
	}
	slot, _ := ls.slot(l, data)
	p := &pattern{steady: slices.Clone(ls.words[:len(l.steady)]), span: *new(scratch).parseProtoSpan(data)}
	p.span.Pattern, *slot = &p.Pattern, p
}

// survey sorts the bits of a span. All are structure until they are found to be otherwise.
type survey struct {
	layout
	data                      []byte
	structureMask, steadyMask []byte
}

func newLayout(data []byte, varies func([]byte) bool) *layout {
	s := survey{data: data, structureMask: bytes.Repeat([]byte{0xff}, len(data)), steadyMask: make([]byte, len(data))}
	s.trace, s.id, s.parent, s.end = absent, absent, absent, absent
	attribute := 0
	for f := (fields{rest: data}); ; {
		field := f.rest
		if !f.next() {
			break
		}
		content := contentOf(field, &f)
		switch f.tag {
		case 1<<3 | delimited:
			s.trace = s.offset(content)
		case 2<<3 | delimited:
			s.id = s.offset(content)
		case 4<<3 | delimited:
			s.parent = s.offset(content)
		case 8<<3 | fixed64:
			s.end = s.offset(content)
		case 9<<3 | delimited:
			s.attribute(attribute, content, varies)
			attribute++
			continue
		case 10<<3 | varint: // a pattern keeps its count of dropped attributes
			continue
		}
		s.free(content, f.tag&7 == varint)
	}
	s.pack()
	return new(s.layout)
}

// contentOf returns the bytes of the value that f has just read from the beginning of field.
func contentOf(field []byte, f *fields) []byte {
	if f.tag&7 == delimited {
		return f.data
	}
	_, tagSize := binary.Uvarint(field)
	return field[tagSize : len(field)-len(f.rest)]
}

func (s *survey) offset(part []byte) int {
	if len(part) == 0 {
		return absent
	}
	return cap(s.data) - cap(part)
}

// free leaves of a part only what makes a varint sound and as long as it is.
func (s *survey) free(part []byte, isVarint bool) {
	for i := range part {
		mask := &s.structureMask[s.offset(part)+i]
		switch {
		case !isVarint:
			*mask = 0
		case i == binary.MaxVarintLen64-1:
			*mask = 0xfe
		default:
			*mask = 0x80
		}
	}
}

func (s *survey) attribute(number int, keyValue []byte, varies func([]byte) bool) {
	var key, value []byte
	values := 0
	for f := (fields{rest: keyValue}); f.next(); {
		switch f.tag {
		case 1<<3 | delimited:
			key = f.data
		case 2<<3 | delimited:
			value = f.data
			values++
		}
	}
	f := fields{rest: value}
	if values == 1 && varies(key) && f.next() && len(f.rest) == 0 && (f.tag == 1<<3|delimited || f.tag == 3<<3|varint) {
		if content, isInt := contentOf(value, &f), f.tag&7 == varint; len(content) > 0 {
			s.free(content, isInt)
			s.holes = append(s.holes, hole{number, s.offset(content), s.offset(content) + len(content), isInt})
		}
		return
	}
	s.free(value, false)
	for i := range value {
		s.steadyMask[s.offset(value)+i] = 0xff
	}
}

// pack turns the masks into words. The last may overlap the one before it.
func (s *survey) pack() {
	for at := 0; at < len(s.data); at += blockSize {
		b := block{at: min(at, len(s.data)-blockSize)}
		for i := range b.mask {
			b.mask[i] = le.Uint64(s.structureMask[b.at+8*i:])
			b.want[i] = le.Uint64(s.data[b.at+8*i:]) & b.mask[i]
		}
		s.structure = append(s.structure, b)
	}
	for at := 0; at < len(s.data); at++ {
		if s.steadyMask[at] != 0 {
			first := min(at, len(s.data)-8)
			s.steady = append(s.steady, steadyWord{first, le.Uint64(s.steadyMask[first:])})
			at += 7
		}
	}
}
