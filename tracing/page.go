package tracing

import (
	"encoding/binary"
	"slices"
)

// pageSize is where a page is committed unasked, which is never too early.
const pageSize = 32 << 10

// page holds encoded spans of one service that have no numbers yet.
type page struct {
	service int
	data    []byte
	// seqs are the places of the numbers in data, and last that of the last span.
	seqs []int
	last int
	// stops says that the last span is the stop.
	stops bool
}

func (p *page) begin(s *shape, span *Span, parent uint64, start int64, hex uint64) {
	p.service, p.stops, p.last = s.service, s.op == opStop, len(p.data)
	p.data, p.seqs = append(p.data, s.template...), append(p.seqs, p.last+s.seqAt)
	b := p.data[p.last:]
	head := (*[timesEnd]byte)(b)
	*(*[16]byte)(head[traceAt:]) = span.Trace
	binary.BigEndian.PutUint64(head[idAt:], span.ID)
	binary.LittleEndian.PutUint64(head[startAt:], uint64(start))
	binary.LittleEndian.PutUint64(head[endAt:], uint64(span.End))
	if s.hex != noKey {
		putHex(b[s.hexAt:], hex)
	}
	if binary.BigEndian.PutUint64(b[len(b)-8:], parent); parent == 0 {
		p.data = p.data[:len(p.data)-parentSize]
	}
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
	for i, at := range p.seqs {
		putSeq(p.data[at:], last+1+int64(i))
	}
	return append(b, p.data...)
}

func (p *page) reset() { p.data, p.seqs = reuse(p.data), p.seqs[:0] }
