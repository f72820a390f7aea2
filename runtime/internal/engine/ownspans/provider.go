package ownspans

import (
	"context"

	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/embedded"
	"go.opentelemetry.io/otel/trace/noop"
)

// Provider is a task's TracerProvider.
type Provider struct {
	embedded.TracerProvider
	sdk func() trace.TracerProvider
}

// Tracer implements [trace.TracerProvider].
func (p *Provider) Tracer(name string, options ...trace.TracerOption) trace.Tracer {
	return p.sdk().Tracer(name, options...)
}

type providerKey struct{}

// Context returns the root of the task's contexts, all of which lead back to p.
func (p *Provider) Context() context.Context {
	return p.Under(context.WithValue(context.Background(), providerKey{}, p), trace.SpanContext{})
}

// Under returns a context whose spans are children of span. An instrumented
// client finds p through that span.
func (p *Provider) Under(ctx context.Context, span trace.SpanContext) context.Context {
	return trace.ContextWithSpan(ctx, &recordedSpan{context: span, provider: p})
}

// recordedSpan stands for a span that is already in the journal, and cannot change.
type recordedSpan struct {
	noop.Span
	context  trace.SpanContext
	provider *Provider
}

func (s *recordedSpan) SpanContext() trace.SpanContext       { return s.context }
func (s *recordedSpan) TracerProvider() trace.TracerProvider { return s.provider }
