package tracing

import (
	"encoding/binary"
	"slices"

	"github.com/stormproof/stormproof/internal/journal"
)

// batch holds encoded spans in the order of their numbers.
type batch struct {
	data  []byte
	spans []batchedSpan
}

type batchedSpan struct{ service, size uint32 }

func (b *batch) reset() {
	b.data, b.spans = reuse(b.data), b.spans[:0]
}

// reuse empties a buffer, and lets go of one that a huge span has stretched.
func reuse(buffer []byte) []byte {
	if cap(buffer) > 4*frameSize {
		return nil
	}
	return buffer[:0]
}

// framer turns a batch into a frame, in which spans are grouped by service.
type framer struct {
	resources [][]byte // encoded, by service
	// cursors holds, by service, first the size of its spans and then where in
	// the frame the next one goes.
	cursors []int
	frame   []byte
}

// build returns a frame that is valid until the next call.
func (f *framer) build(b *batch) []byte {
	clear(f.cursors)
	for _, span := range b.spans {
		f.cursors[span.service] += fieldSize(int(span.size))
	}
	frame := append(reuse(f.frame), make([]byte, journal.HeaderSize)...)
	for service, size := range f.cursors {
		if size == 0 {
			continue
		}
		resource, scopeSpans := f.resources[service], len(encodedScope)+size
		frame = append(appendHeader(frame, tagResourceSpans, len(resource)+fieldSize(scopeSpans)), resource...)
		frame = append(appendHeader(frame, tagScopeSpans, scopeSpans), encodedScope...)
		f.cursors[service] = len(frame)
		frame = slices.Grow(frame, size)[:len(frame)+size]
	}
	data := b.data
	for _, span := range b.spans {
		at := f.cursors[span.service]
		frame[at] = tagSpan
		at += 1 + binary.PutUvarint(frame[at+1:], uint64(span.size))
		f.cursors[span.service] = at + copy(frame[at:], data[:span.size])
		data = data[span.size:]
	}
	journal.Seal(frame)
	f.frame = frame
	return frame
}
