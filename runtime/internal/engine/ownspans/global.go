package ownspans

import (
	"context"
	"reflect"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/embedded"
)

// OfferGlobally makes r the global provider, unless the program has set one. A
// span goes to the task whose context it is started under, or else to service.
func (r *Recorder) OfferGlobally(service string) {
	if isPlaceholder(otel.GetTracerProvider()) {
		otel.SetTracerProvider(&globalProvider{fallback: r.Provider(service)})
	}
}

// isPlaceholder goes by the type, since otel does not tell whether a provider was set.
func isPlaceholder(provider trace.TracerProvider) bool {
	t := reflect.TypeOf(provider)
	return t != nil && t.Kind() == reflect.Pointer && t.Elem().PkgPath() == "go.opentelemetry.io/otel/internal/global"
}

type globalProvider struct {
	embedded.TracerProvider
	fallback *Provider
}

func (g *globalProvider) Tracer(name string, options ...trace.TracerOption) trace.Tracer {
	return &globalTracer{fallback: g.fallback, name: name, options: options}
}

type globalTracer struct {
	embedded.Tracer
	fallback *Provider
	name     string
	options  []trace.TracerOption
}

func (t *globalTracer) Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	provider := t.fallback
	if ctx != nil { // the SDK forgives a nil one
		if ofTask, found := ctx.Value(providerKey{}).(*Provider); found {
			provider = ofTask
		}
	}
	return provider.Tracer(t.name, t.options...).Start(ctx, name, options...)
}
