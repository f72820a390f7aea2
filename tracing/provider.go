package tracing

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// New returns a Recorder that records through the caller's provider, whose
// resource must have [Process.Attributes]. It is an error if the provider does
// not record the start span whole.
//
// A span that the provider samples out or drops leaves a gap in the numbers, so
// the verdict is inconclusive rather than wrong. A span whose attributes the SDK
// would cut is withheld, to the same effect; a provider other than the SDK's must
// not cut them. [Recorder.Stop] returns an error if it knows of such a gap.
//
// The Recorder is not write-ahead, so Flush does nothing. It calls the provider's
// ForceFlush after each mark. The caller shuts the provider down after Stop.
func New(provider trace.TracerProvider, p Process) (*Recorder, error) {
	if p.Run == "" || p.ID == "" {
		return nil, cannotRecord(errors.New("the process needs a Run and an ID"))
	}
	topology, err := json.Marshal(withoutNulls(p.Topology))
	if err != nil {
		return nil, err
	}
	r := Discard(p)
	r.provider = &providerSink{provider: provider, tracer: provider.Tracer(scopeName), resource: p.Attributes(), ids: &r.ids}
	r.draft, r.catalog.oneResource = &draft{}, true
	r.recordStart(p, topology)
	if cause := r.provider.firstCause; cause != nil {
		return nil, fmt.Errorf("the provider does not record the start span: %w", cause)
	}
	r.beginMarks()
	return r, nil
}

// providerSink records through a tracer that it cannot configure.
type providerSink struct {
	provider trace.TracerProvider
	tracer   trace.Tracer
	resource []attribute.KeyValue
	ids      *idSource

	missing    int
	firstCause error
}

// add starts a span, and ends it if it is whole.
func (s *providerSink) add(d *draft) Span {
	span := d.startSpan(s.tracer)
	if err := s.check(span, d.attrs, d.shape.op == opStart); err != nil {
		if s.missing++; s.firstCause == nil {
			s.firstCause = err
		}
		return s.ids.child(d.parent, d.end) // a span that never ends is never exported
	}
	span.End(trace.WithTimestamp(time.Unix(0, d.end)))
	return spanOf(span.SpanContext(), d.end)
}

func (s *providerSink) check(span trace.Span, attrs []attribute.KeyValue, first bool) error {
	if !span.IsRecording() || !span.SpanContext().IsSampled() {
		return errors.New("it is not sampled; use an SDK provider with AlwaysSample")
	}
	recorded, fromSDK := span.(sdktrace.ReadOnlySpan)
	if !fromSDK {
		return nil
	}
	if key := firstAbsent(attrs, recorded.Attributes()); key != "" {
		return fmt.Errorf("its attribute %s is cut; lift the provider's span limits", key)
	}
	if first {
		if key := firstAbsent(s.resource, recorded.Resource().Attributes()); key != "" {
			return fmt.Errorf("its resource lacks this process's %s; give the provider Process.Attributes", key)
		}
	}
	return nil
}

func firstAbsent(wanted, present []attribute.KeyValue) attribute.Key {
	for _, a := range wanted {
		if !slices.Contains(present, a) {
			return a.Key
		}
	}
	return ""
}

// flush has no deadline, since the SDK drops the spans of an export that is cancelled.
func (s *providerSink) flush() {
	if provider, ok := s.provider.(interface{ ForceFlush(context.Context) error }); ok {
		if err := provider.ForceFlush(context.Background()); err != nil {
			otel.Handle(err)
		}
	}
}

func (s *providerSink) shortfall() error {
	if s.missing == 0 {
		return nil
	}
	return fmt.Errorf("the provider did not record %d of the spans; the first: %w", s.missing, s.firstCause)
}
