package kafka

import (
	"context"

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
	carrier := propagation.MapCarrier{}
	if (propagation.TraceContext{}).Inject(ctx, carrier); carrier[traceparent] == "" {
		return nil
	}
	return []kgo.RecordHeader{{Key: traceparent, Value: []byte(carrier[traceparent])}}
}
