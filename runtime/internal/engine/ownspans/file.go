package ownspans

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/journal"
)

// frameSize keeps a frame of several spans within what an OTLP endpoint takes.
const frameSize = 512 << 10

// file is an OTLP client that writes frames like a journal's. Calls come one at a time.
type file struct {
	path string
	log  zerolog.Logger
	out  *os.File
	// broken ends all writing, since no frame may follow a torn one.
	broken bool
}

func (*file) Start(context.Context) error { return nil }

func (f *file) Stop(context.Context) error {
	if f.out != nil {
		f.check(f.out.Close())
	}
	return nil
}

func (f *file) UploadTraces(_ context.Context, resources []*tracepb.ResourceSpans) error {
	for _, resource := range resources {
		for _, scope := range resource.ScopeSpans {
			spans := scope.Spans
			for _, span := range spans {
				span.Attributes = slices.DeleteFunc(span.Attributes, marksContract)
			}
			resource.ScopeSpans = []*tracepb.ScopeSpans{scope}
			for len(spans) > 0 {
				count := fitting(spans)
				scope.Spans, spans = spans[:count], spans[count:]
				f.write(&tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{resource}})
			}
		}
	}
	return nil
}

// marksContract reports whether an attribute would make a span pass for evidence.
func marksContract(a *commonpb.KeyValue) bool {
	return a.Key == contract.AttrOp || a.Key == contract.AttrSeq
}

// fitting returns how many of the spans go into the next frame.
func fitting(spans []*tracepb.Span) int {
	size := 0
	for i, span := range spans {
		if size += proto.Size(span); size > frameSize {
			return max(i, 1)
		}
	}
	return len(spans)
}

func (f *file) write(traces *tracepb.TracesData) {
	if f.broken {
		return
	}
	header := make([]byte, journal.HeaderSize)
	frame, err := proto.MarshalOptions{}.MarshalAppend(header, traces)
	if err != nil {
		mendText(traces)
		frame, err = proto.MarshalOptions{}.MarshalAppend(header, traces)
	}
	if err == nil && f.out == nil {
		f.out, err = os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err == nil {
		journal.Seal(frame)
		_, err = f.out.Write(frame)
	}
	f.check(err)
}

func (f *file) check(err error) {
	if err != nil && !f.broken {
		f.broken = true
		f.log.Error().Err(err).Msg("cannot record the tasks' own spans; going on without them")
	}
}

// mendText makes every text valid UTF-8, which protobuf demands and the SDK does not.
func mendText(traces *tracepb.TracesData) {
	_ = protorange.Range(traces.ProtoReflect(), func(path protopath.Values) error { // never fails
		last := path.Index(-1)
		if text, isText := last.Value.Interface().(string); isText && last.Step.Kind() == protopath.FieldAccessStep {
			path.Index(-2).Value.Message().Set(last.Step.FieldDescriptor(), protoreflect.ValueOfString(strings.ToValidUTF8(text, "\uFFFD")))
		}
		return nil
	})
}
