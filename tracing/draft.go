package tracing

import (
	"context"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// draft is a span on its way to a tracer. It shares no memory with the caller.
type draft struct {
	shape      *shape
	parent     Span
	start, end int64
	attrs      []attribute.KeyValue
	links      []trace.Link
}

func (d *draft) begin(s *shape, parent Span, start, end int64, hex uint64) {
	const mostOwnAttrs = 8
	*d = draft{shape: s, parent: parent, start: start, end: end, attrs: make([]attribute.KeyValue, 0, len(s.attrs)+mostOwnAttrs)}
	for i := range s.attrs {
		d.attrs = appendKeyValue(d.attrs, &s.attrs[i])
	}
	if s.hex != noKey {
		d.attrs = appendKeyValue(d.attrs, &attr{key: s.hex, number: int64(hex)})
	}
}

func (d *draft) link(to Span) {
	d.links = append(d.links, trace.Link{SpanContext: spanContext(to, false)})
}

func (d *draft) numbered(seq int64) *draft {
	d.attrs = appendKeyValue(d.attrs, &attr{key: keySeq, number: seq})
	return d
}

func (d *draft) startSpan(tracer trace.Tracer) trace.Span {
	ctx := trace.ContextWithSpanContext(context.Background(), spanContext(d.parent, d.shape.remote))
	_, span := tracer.Start(ctx, d.shape.name,
		trace.WithTimestamp(time.Unix(0, d.start)),
		trace.WithSpanKind(d.shape.kind),
		trace.WithAttributes(d.attrs...),
		trace.WithLinks(d.links...))
	if d.shape.failed {
		span.SetStatus(codes.Error, "")
	}
	return span
}

func appendKeyValue(to []attribute.KeyValue, a *attr) []attribute.KeyValue {
	switch name := attribute.Key(keys[a.key].name); keys[a.key].typ {
	case hexValue:
		var digits [hexDigits]byte
		putHex(digits[:], uint64(a.number))
		return append(to, name.String(string(digits[:])))
	case numberValue:
		return append(to, name.Int64(a.number))
	case numbersValue:
		return append(to, name.IntSlice(append([]int(nil), a.numbers...)))
	case textsValue:
		return append(to, name.StringSlice(texts(a.text)))
	default:
		return append(to, name.String(strings.Clone(a.text)))
	}
}
