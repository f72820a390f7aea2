package main

import (
	"context"
	"encoding/binary"
	"os"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/stormproof/stormproof/tracing"
)

// newProvider is an ordinary SDK setup. Any exporter would serve as well.
func newProvider(path string, process tracing.Process) (*sdktrace.TracerProvider, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	attrs := append(process.Attributes(), attribute.String("service.name", process.Topology.Name))
	return sdktrace.NewTracerProvider(
		sdktrace.WithResource(resource.NewSchemaless(attrs...)),
		// Without these two the SDK may drop spans, and the verdict is inconclusive.
		sdktrace.WithSampler(sdktrace.AlwaysSample()),
		sdktrace.WithBatcher(otlptrace.NewUnstarted(otlpFile{file}), sdktrace.WithBlocking()),
	), nil
}

// otlpFile writes as the Collector's file exporter does: a length, then OTLP.
type otlpFile struct{ file *os.File }

func (otlpFile) Start(context.Context) error { return nil }

func (f otlpFile) Stop(context.Context) error { return f.file.Close() }

func (f otlpFile) UploadTraces(_ context.Context, spans []*tracepb.ResourceSpans) error {
	data, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: spans})
	if err == nil {
		_, err = f.file.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...))
	}
	return err
}
