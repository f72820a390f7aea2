// Package ownspans records the spans that spouts and bolts start themselves.
// They have a file of their own, so that nothing about them can harm the journal.
package ownspans

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/stormproof/stormproof/internal/contract"
)

// writeDelay is how long a span waits in memory, and so about what a crash loses.
const writeDelay = 100 * time.Millisecond

// Recorder keeps one process's own spans. It does nothing until one is started.
type Recorder struct {
	file     *file
	resource []attribute.KeyValue

	mu        sync.Mutex
	processor sdktrace.SpanProcessor
	closed    bool
}

// New returns a Recorder that creates the file at path for its first span.
func New(path string, resource []attribute.KeyValue, log zerolog.Logger) *Recorder {
	return &Recorder{file: &file{path: path, log: log}, resource: resource}
}

// Discard returns a Recorder that keeps nothing.
func Discard() *Recorder { return &Recorder{closed: true} }

// Provider returns a provider whose spans have this service.name.
func (r *Recorder) Provider(service string) *Provider {
	return &Provider{sdk: sync.OnceValue(func() trace.TracerProvider { return r.newSDK(service) })}
}

func (r *Recorder) newSDK(service string) trace.TracerProvider {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return noop.NewTracerProvider()
	}
	if r.processor == nil {
		// By default a full queue drops spans.
		r.processor = sdktrace.NewBatchSpanProcessor(otlptrace.NewUnstarted(r.file),
			sdktrace.WithBlocking(), sdktrace.WithBatchTimeout(writeDelay), sdktrace.WithExportTimeout(0))
	}
	attrs := append(slices.Clone(r.resource), attribute.String(contract.AttrService, service))
	return sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(r.processor), sdktrace.WithResource(resource.NewSchemaless(attrs...)))
}

// Close writes out every span that has ended. Later ones are not kept.
func (r *Recorder) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed = true; r.processor != nil {
		_ = r.processor.Shutdown(context.Background()) // the file logs its own errors
	}
}
