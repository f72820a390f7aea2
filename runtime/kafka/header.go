package kafka

import (
	"context"
	"encoding/hex"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

const traceparent = "traceparent"

// originOf returns the span that a record names, which is not valid if it names none.
func originOf(record *kgo.Record) (origin trace.SpanContext) {
	for _, header := range record.Headers {
		if header.Key == traceparent { // the last counts, as in Kafka's own client
			carrier := propagation.MapCarrier{traceparent: string(header.Value)}
			origin = trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
		}
	}
	return origin
}

// headersFor names the span in ctx, if it has one.
func headersFor(ctx context.Context) []kgo.RecordHeader {
	span := trace.SpanContextFromContext(ctx)
	if !span.IsValid() {
		return nil
	}
	// The propagator would make a map for each record.
	traceID, spanID := span.TraceID(), span.SpanID()
	value := append(make([]byte, 0, 55), "00-"...)
	value = append(hex.AppendEncode(value, traceID[:]), '-')
	value = append(hex.AppendEncode(value, spanID[:]), "-01"...)
	return []kgo.RecordHeader{{Key: traceparent, Value: value}}
}
