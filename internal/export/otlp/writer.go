// Package otlp writes spans of any export as OTLP, in JSON or protobuf.
package otlp

import "github.com/stormproof/stormproof/internal/export"

// batchSize is far below gRPC's 4 MiB, and within the 1 MiB that proxies such as
// nginx allow. Only a batch of one huge span is larger.
const batchSize = 1000 << 10

// groupOverhead is more than the keys, tags and lengths around a resource's spans.
const groupOverhead = 64

// Writer gathers spans into batches, each of which is one TracesData.
type Writer struct {
	encoder
	send func(batch []byte, spans int) error
	// groups hold the encoded spans of each resource and scope, in order of arrival.
	groups      []*group
	byOrigin    map[string]*group
	size, spans int
	scratch     []byte
}

type group struct{ resource, scope, spans []byte }

// NewJSONWriter returns a Writer that hands each batch to send as one line, without its line break.
func NewJSONWriter(send func(batch []byte, spans int) error) *Writer {
	return &Writer{encoder: encoder{jsonSyntax{}}, send: send, byOrigin: map[string]*group{}}
}

// NewProtoWriter returns a Writer whose batches are also OTLP export requests.
func NewProtoWriter(send func(batch []byte, spans int) error) *Writer {
	return &Writer{encoder: encoder{protoSyntax{}}, send: send, byOrigin: map[string]*group{}}
}

// Add takes a span from export.ReadDetailed.
func (w *Writer) Add(span *export.Span) error {
	out := w.resource(w.scratch[:0], span.Resource)
	resourceEnd := len(out)
	out = w.scope(out, span.Detail.Scope)
	originEnd := len(out)
	out = w.element(out, spansField, func(out []byte) []byte { return w.span(out, span) })
	w.scratch = out
	if w.size+len(out)+groupOverhead > batchSize {
		if err := w.Flush(); err != nil {
			return err
		}
	}
	g := w.byOrigin[string(out[:originEnd])]
	if g == nil {
		origin := string(out[:originEnd])
		g = &group{resource: []byte(origin[:resourceEnd]), scope: []byte(origin[resourceEnd:])}
		w.byOrigin[origin], w.groups = g, append(w.groups, g)
		w.size += originEnd + groupOverhead
	}
	g.spans = append(g.spans, out[originEnd:]...)
	w.size += len(out) - originEnd
	w.spans++
	return nil
}

// Flush sends the spans that wait, if there are any.
func (w *Writer) Flush() error {
	if w.spans == 0 {
		return nil
	}
	// The bytes are new each time, because a transport may hold them after a timeout.
	batch := w.document(make([]byte, 0, w.size+groupOverhead), func(out []byte) []byte {
		return w.repeated(out, field{1, "resourceSpans"}, len(w.groups), func(out []byte, i int) []byte {
			g := w.groups[i]
			return w.repeated(append(out, g.resource...), field{2, "scopeSpans"}, 1, func(out []byte, _ int) []byte {
				return w.list(append(out, g.scope...), spansField, func(out []byte) []byte { return append(out, g.spans...) })
			})
		})
	})
	spans := w.spans
	w.groups, w.size, w.spans = nil, 0, 0
	clear(w.byOrigin)
	return w.send(batch, spans)
}
