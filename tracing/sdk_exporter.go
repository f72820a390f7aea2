package tracing

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/stormproof/stormproof/internal/journal"
)

// fileExporter is the SDK's OTLP exporter over a file. The batch processor only
// counts spans, so this cuts a batch of large ones into several frames.
type fileExporter struct{ *otlptrace.Exporter }

func newFileExporter(f *file) fileExporter {
	return fileExporter{otlptrace.NewUnstarted(&fileClient{file: f})}
}

func (e fileExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	first, total := 0, 0
	for i, span := range spans {
		size := sizeOf(span)
		if total += size; total > 2*frameSize {
			if err := e.Exporter.ExportSpans(ctx, spans[first:i]); err != nil {
				return err
			}
			first, total = i, size
		}
	}
	return e.Exporter.ExportSpans(ctx, spans[first:])
}

// sizeOf estimates a span's encoded size.
func sizeOf(span sdktrace.ReadOnlySpan) int {
	size := spanSize + linkSize*len(span.Links())
	for _, a := range span.Attributes() {
		switch a.Value.Type() {
		case attribute.STRING:
			size += len(a.Value.AsString())
		case attribute.INT64SLICE:
			size += numberSize * len(a.Value.AsInt64Slice())
		}
	}
	return size
}

// fileClient writes each upload as a frame. Uploads come one at a time.
type fileClient struct {
	file  *file
	frame []byte
}

func (*fileClient) Start(context.Context) error { return nil }

func (*fileClient) Stop(context.Context) error { return nil }

// UploadTraces reports failure through the file, because the batch processor
// would only log it and go on.
func (c *fileClient) UploadTraces(_ context.Context, spans []*tracepb.ResourceSpans) error {
	header := append(reuse(c.frame), make([]byte, journal.HeaderSize)...)
	frame, err := proto.MarshalOptions{}.MarshalAppend(header, &tracepb.TracesData{ResourceSpans: spans})
	if err != nil {
		c.file.check(err)
		return nil
	}
	journal.Seal(frame)
	c.file.write(frame)
	c.frame = frame
	return nil
}

// Rough encoded sizes, for keeping frames small.
const (
	spanSize   = 400
	linkSize   = 35
	numberSize = 13
)
