package tracing

import (
	"encoding/binary"
	"slices"

	"github.com/stormproof/stormproof/internal/journal"
)

// batch holds encoded spans, as the fields of a ScopeSpans for each service.
type batch struct {
	services [][]byte
	size     int
}

func (b *batch) add(e *event, s *shape, span *Span, seq int64) {
	// Nearly every span's length takes two bytes.
	const header = 3
	data := b.services[s.service]
	start := len(data)
	data = appendSpan(append(data, tagSpan, 0, 0), e, s, span, seq)
	if size := len(data) - start - header; 1<<7 <= size && size < 1<<14 {
		data[start+1], data[start+2] = byte(size)|0x80, byte(size>>7)
	} else {
		data = slices.Replace(data, start+1, start+header, binary.AppendUvarint(nil, uint64(size))...)
	}
	b.services[s.service] = data
	b.size += len(data) - start
}

func (b *batch) reset() {
	for service, data := range b.services {
		b.services[service] = reuse(data)
	}
	b.size = 0
}

// reuse empties a buffer, and lets go of one that a huge span has stretched.
func reuse(buffer []byte) []byte {
	if cap(buffer) > 4*frameSize {
		return nil
	}
	return buffer[:0]
}

// framer turns a batch into a frame.
type framer struct {
	resources [][]byte // encoded, by service
	frame     []byte
}

// build returns a frame that is valid until the next call.
func (f *framer) build(b *batch) []byte {
	frame := append(reuse(f.frame), make([]byte, journal.HeaderSize)...)
	for service, spans := range b.services {
		if len(spans) == 0 {
			continue
		}
		resource, scopeSpans := f.resources[service], len(encodedScope)+len(spans)
		frame = append(appendHeader(frame, tagResourceSpans, len(resource)+fieldSize(scopeSpans)), resource...)
		frame = append(append(appendHeader(frame, tagScopeSpans, scopeSpans), encodedScope...), spans...)
	}
	journal.Seal(frame)
	f.frame = frame
	return frame
}
