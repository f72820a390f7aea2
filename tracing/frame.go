package tracing

import "github.com/stormproof/stormproof/internal/journal"

// frame holds numbered spans. A page that is long enough to pay for its resource
// goes straight into data, and the others are gathered by service until the end.
type frame struct {
	resources [][]byte // encoded, by service
	data      []byte
	gathered  [][]byte
	size      int
}

func newFrame(resources [][]byte) frame {
	return frame{resources: resources, data: make([]byte, journal.HeaderSize), gathered: make([][]byte, len(resources))}
}

// add gives the page's spans the numbers that follow last.
func (f *frame) add(p *page, last int64) {
	const worthAResource = 32
	size := len(p.data)
	if f.size += size; size >= worthAResource*len(f.resources[p.shape.service]) {
		f.openService(p.shape.service, size)
		f.data = p.appendTo(f.data, last)
	} else {
		f.gathered[p.shape.service] = p.appendTo(f.gathered[p.shape.service], last)
	}
}

// openService appends all of a ResourceSpans that precedes spans of this size.
func (f *frame) openService(service, size int) {
	resource, scopeSpans := f.resources[service], len(encodedScope)+size
	f.data = append(appendHeader(f.data, tagResourceSpans, len(resource)+fieldSize(scopeSpans)), resource...)
	f.data = append(appendHeader(f.data, tagScopeSpans, scopeSpans), encodedScope...)
}

// take empties the frame, and returns it as it is in a file. That is valid until the next add.
func (f *frame) take() []byte {
	for service, spans := range f.gathered {
		if len(spans) > 0 {
			f.openService(service, len(spans))
			f.data, f.gathered[service] = append(f.data, spans...), reuse(spans)
		}
	}
	sealed := f.data
	journal.Seal(sealed)
	if f.data, f.size = reuse(sealed), 0; f.data == nil {
		f.data = make([]byte, journal.HeaderSize)
	}
	f.data = f.data[:journal.HeaderSize]
	return sealed
}

// reuse empties a buffer, and lets go of one that a huge span has stretched.
func reuse(buffer []byte) []byte {
	if cap(buffer) > 4*frameSize {
		return nil
	}
	return buffer[:0]
}
