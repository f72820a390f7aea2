package tracing

import (
	"context"
	"encoding/binary"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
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
	for _, resource := range resources(p, r.catalog.services) {
		provider := sdktrace.NewTracerProvider(
			sdktrace.WithSpanProcessor(s.processor),
			sdktrace.WithResource(resource),
			sdktrace.WithIDGenerator(sdkIDs{&r.ids}),
			sdktrace.WithSampler(sdktrace.AlwaysSample()),
			sdktrace.WithRawSpanLimits(noLimits))
		s.tracers = append(s.tracers, provider.Tracer(scopeName))
	}
	r.sdk, r.draft = s, &draft{}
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

func (s *sdkSink) add(d *draft) Span {
	span := d.startSpan(s.tracers[d.shape.service])
	span.End(trace.WithTimestamp(time.Unix(0, d.end)))
	return spanOf(span.SpanContext(), d.end)
}

func spanOf(c trace.SpanContext, end int64) Span {
	id := c.SpanID()
	return Span{Trace: c.TraceID(), ID: binary.BigEndian.Uint64(id[:]), End: end}
}

func (s *sdkSink) flush() { s.file.check(s.processor.ForceFlush(context.Background())) }

func (s *sdkSink) close() { s.file.check(s.processor.Shutdown(context.Background())) }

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
