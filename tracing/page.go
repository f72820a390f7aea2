package tracing

import (
	"encoding/binary"
	"slices"
)

// pageSize is where a page is committed unasked, which is never too early.
const pageSize = 32 << 10

// page holds encoded spans of one service that have no numbers yet.
type page struct {
	// shape is that of the last span.
	shape *shape
	data  []byte
	// seqs are the places of the numbers in data, and last that of the last span.
	seqs []int
	last int
	// latest is the time of the last span.
	latest int64
}

// begin appends a span with its shape's attributes, and returns it.
func (p *page) begin(s *shape, trace *[16]byte, id, parent uint64, start, end int64) []byte {
	template, at := s.template, len(p.data)
	if parent == 0 {
		template = template[:len(template)-parentSize]
	}
	p.data, p.seqs, p.last, p.shape = append(p.data, template...), append(p.seqs, at+s.seqAt), at, s
	p.latest = end
	b := p.data[at:]
	head := (*[timesEnd]byte)(b)
	*(*[16]byte)(head[traceAt:]) = *trace
	binary.BigEndian.PutUint64(head[idAt:], id)
	binary.LittleEndian.PutUint64(head[startAt:], uint64(start))
	binary.LittleEndian.PutUint64(head[endAt:], uint64(end))
	if parent != 0 {
		binary.BigEndian.PutUint64(b[len(b)-8:], parent)
	}
	return b
}

// end fills in the last span's length.
func (p *page) end() {
	if size := len(p.data) - p.last - spanHeaderSize; size < 1<<14 {
		p.data[p.last+1], p.data[p.last+2] = byte(size)|0x80, byte(size>>7)
	} else {
		p.endLong(size)
	}
}

func (p *page) endLong(size int) {
	length := binary.AppendUvarint(nil, uint64(size))
	p.data = slices.Replace(p.data, p.last+1, p.last+spanHeaderSize, length...)
	p.seqs[len(p.seqs)-1] += 1 + len(length) - spanHeaderSize
}

// appendTo appends the spans, with the numbers that follow last.
func (p *page) appendTo(b []byte, last int64) []byte {
	// With the top bit of each byte but the last set, a varint counts up like any number.
	const continued = 0x808080808080
	var varint uint64
	for i := range seqSize {
		varint |= uint64(last) >> (7 * i) & 0x7f << (8 * i)
	}
	for _, at := range p.seqs {
		varint = ((varint | continued) + 1) | continued
		seq := (*[seqSize]byte)(p.data[at:])
		binary.LittleEndian.PutUint32(seq[:], uint32(varint))
		binary.LittleEndian.PutUint32(seq[seqSize-4:], uint32(varint>>24))
	}
	return append(b, p.data...)
}

func (p *page) reset() { p.data, p.seqs = reuse(p.data), p.seqs[:0] }
