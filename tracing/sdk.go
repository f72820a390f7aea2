package tracing

import (
	"context"
	"encoding/binary"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/internal/contract"
)

// sdkSink records through OpenTelemetry tracers, one for each service.
type sdkSink struct {
	file      *file
	tracers   []trace.Tracer
	processor sdktrace.SpanProcessor
}

// useSDK sets every option that has an environment variable, since by default
// the SDK may sample, cut or drop spans.
func (r *Recorder) useSDK(p Process) {
	s := &sdkSink{file: r.file}
	// The providers share one processor, so that batches keep the spans' order.
	s.processor = sdktrace.NewBatchSpanProcessor(newFileExporter(r.file),
		sdktrace.WithBlocking(),
		sdktrace.WithMaxQueueSize(sdktrace.DefaultMaxQueueSize),
		sdktrace.WithMaxExportBatchSize(sdktrace.DefaultMaxExportBatchSize),
		sdktrace.WithBatchTimeout(writeDelay),
		sdktrace.WithExportTimeout(0))
	for _, resource := range resources(p, r.shapes.services) {
		provider := sdktrace.NewTracerProvider(
			sdktrace.WithSpanProcessor(s.processor),
			sdktrace.WithResource(resource),
			sdktrace.WithIDGenerator(sdkIDs{&r.ids}),
			sdktrace.WithSampler(sdktrace.AlwaysSample()),
			sdktrace.WithRawSpanLimits(noLimits))
		s.tracers = append(s.tracers, provider.Tracer(scopeName))
	}
	r.sdk = s
}

var noLimits = sdktrace.SpanLimits{
	AttributeValueLengthLimit:   -1,
	AttributeValueDepthLimit:    -1,
	AttributeCountLimit:         -1,
	EventCountLimit:             -1,
	LinkCountLimit:              -1,
	AttributePerEventCountLimit: -1,
	AttributePerLinkCountLimit:  -1,
}

// add starts and ends a span. The caller holds the Recorder's lock.
func (s *sdkSink) add(e *event, shape *shape, end, seq int64) Span {
	span := startSpan(s.tracers[shape.service], e, shape, end, keyValuesOf(e, shape, seq))
	span.End(trace.WithTimestamp(time.Unix(0, end)))
	return spanOf(span.SpanContext(), end)
}

func keyValuesOf(e *event, shape *shape, seq int64) []attribute.KeyValue {
	attrs := make([]attribute.KeyValue, 0, len(shape.attrs)+1+len(e.attrs))
	attrs = appendKeyValues(attrs, shape.attrs)
	attrs = append(attrs, attribute.Int64(contract.AttrSeq, seq))
	return appendKeyValues(attrs, e.attrs)
}

func startSpan(tracer trace.Tracer, e *event, shape *shape, end int64, attrs []attribute.KeyValue) trace.Span {
	links := make([]trace.Link, len(e.links))
	for i, link := range e.links {
		links[i].SpanContext = spanContext(link, false)
	}
	ctx := trace.ContextWithSpanContext(context.Background(), spanContext(e.parent, shape.remote))
	_, span := tracer.Start(ctx, shape.name,
		trace.WithTimestamp(time.Unix(0, e.startTime(end))),
		trace.WithSpanKind(shape.kind),
		trace.WithAttributes(attrs...),
		trace.WithLinks(links...))
	if shape.failed {
		span.SetStatus(codes.Error, "")
	}
	return span
}

func spanOf(c trace.SpanContext, end int64) Span {
	id := c.SpanID()
	return Span{Trace: c.TraceID(), ID: binary.BigEndian.Uint64(id[:]), End: end}
}

func (s *sdkSink) flush() { s.file.check(s.processor.ForceFlush(context.Background())) }

func (s *sdkSink) close() { s.file.check(s.processor.Shutdown(context.Background())) }

func appendKeyValues(to []attribute.KeyValue, attrs []attr) []attribute.KeyValue {
	for _, a := range attrs {
		name := attribute.Key(keys[a.key].name)
		switch keys[a.key].typ {
		case hexValue:
			to = append(to, name.String(string(appendHex(make([]byte, 0, hexDigits), uint64(a.number)))))
		case numberValue:
			to = append(to, name.Int64(a.number))
		case numbersValue:
			to = append(to, name.IntSlice(append([]int(nil), a.numbers...)))
		case textsValue:
			to = append(to, name.StringSlice(texts(a.text)))
		default:
			to = append(to, name.String(strings.Clone(a.text)))
		}
	}
	return to
}

func spanContext(span Span, remote bool) trace.SpanContext {
	return trace.NewSpanContext(trace.SpanContextConfig{
		TraceID: span.Trace, SpanID: spanID(span.ID), TraceFlags: trace.FlagsSampled, Remote: remote,
	})
}

func spanID(n uint64) (id trace.SpanID) {
	binary.BigEndian.PutUint64(id[:], n)
	return id
}

// sdkIDs gives the SDK the Recorder's ids. It is only called from add.
type sdkIDs struct{ source *idSource }

func (g sdkIDs) NewIDs(context.Context) (trace.TraceID, trace.SpanID) {
	return g.source.nextTrace(), spanID(g.source.next())
}

func (g sdkIDs) NewSpanID(context.Context, trace.TraceID) trace.SpanID {
	return spanID(g.source.next())
}
