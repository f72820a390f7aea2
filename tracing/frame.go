package tracing

import (
	"github.com/stormproof/stormproof/internal/journal"
)

// pageSize is where a page is committed unasked, which is never too early.
const pageSize = 32 << 10

// page holds encoded spans of one service that have no numbers yet.
type page struct {
	service int
	data    []byte
	ends    []int // of each span in data
	// stops says that the last span is the stop.
	stops bool
}

func (p *page) begin(s *shape, span *Span, parent uint64, start int64) {
	p.service, p.stops, p.data = s.service, s.op == opStop, appendSpanHead(p.data, s, span, parent, start)
}

func (p *page) end() { p.ends = append(p.ends, len(p.data)) }

func (p *page) reset() { p.data, p.ends = reuse(p.data), p.ends[:0] }

// frame holds numbered spans, as the fields of a ScopeSpans for each service.
type frame struct {
	services [][]byte
	size     int
}

// add gives the page's spans the numbers that follow last.
func (f *frame) add(p *page, last int64) {
	spans, from := f.services[p.service], 0
	f.size -= len(spans)
	for _, end := range p.ends {
		last++
		spans, from = appendNumbered(spans, p.data[from:end], last), end
	}
	f.services[p.service] = spans
	f.size += len(spans)
}

func (f *frame) reset() {
	for service, data := range f.services {
		f.services[service] = reuse(data)
	}
	f.size = 0
}

// reuse empties a buffer, and lets go of one that a huge span has stretched.
func reuse(buffer []byte) []byte {
	if cap(buffer) > 4*frameSize {
		return nil
	}
	return buffer[:0]
}

// framer gives a frame the form that it has in a file.
type framer struct {
	resources [][]byte // encoded, by service
	data      []byte
}

// build returns bytes that are valid until the next call.
func (f *framer) build(from *frame) []byte {
	data := append(reuse(f.data), make([]byte, journal.HeaderSize)...)
	for service, spans := range from.services {
		if len(spans) == 0 {
			continue
		}
		resource, scopeSpans := f.resources[service], len(encodedScope)+len(spans)
		data = append(appendHeader(data, tagResourceSpans, len(resource)+fieldSize(scopeSpans)), resource...)
		data = append(append(appendHeader(data, tagScopeSpans, scopeSpans), encodedScope...), spans...)
	}
	journal.Seal(data)
	f.data = data
	return data
}
