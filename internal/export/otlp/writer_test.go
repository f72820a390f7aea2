package otlp

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// everyField sets each field of OTLP's traces, in two resources.
func everyField(t testing.TB) ptrace.Traces {
	fill := func(m pcommon.Map, text string) {
		m.PutStr("text", text+"\"\\\n\x1b\u009b🌩\U000e0001")
		m.PutInt("int", math.MinInt64)
		m.PutDouble("infinite", math.Inf(-1))
		m.PutEmptyBytes("bytes").FromRaw([]byte{0xff})
		must(t, m.PutEmptySlice("list").FromRaw([]any{false, 0, 1.5, "", nil, []any{text}, map[string]any{"k": text}}))
	}
	traces := ptrace.NewTraces()
	for _, service := range []string{"shop", "cart"} {
		group := traces.ResourceSpans().AppendEmpty()
		group.SetSchemaUrl("resource schema")
		group.Resource().SetDroppedAttributesCount(1)
		fill(group.Resource().Attributes(), service)
		scope := group.ScopeSpans().AppendEmpty()
		scope.SetSchemaUrl("scope schema")
		scope.Scope().SetName("library")
		scope.Scope().SetVersion("2")
		scope.Scope().SetDroppedAttributesCount(2)
		fill(scope.Scope().Attributes(), "scope")
		for id := range byte(2) {
			span := scope.Spans().AppendEmpty()
			span.SetTraceID([16]byte{15: 1})
			span.SetSpanID([8]byte{1, id})
			span.SetParentSpanID([8]byte{id})
			span.TraceState().FromRaw("a=b")
			span.SetName("emit")
			span.SetKind(ptrace.SpanKindProducer)
			span.SetFlags(257)
			span.SetStartTimestamp(1790000000000000001)
			span.SetEndTimestamp(1790000000000000002)
			span.SetDroppedAttributesCount(3)
			span.SetDroppedEventsCount(4)
			span.SetDroppedLinksCount(5)
			span.Status().SetCode(ptrace.StatusCodeError)
			span.Status().SetMessage("no")
			fill(span.Attributes(), "span")
			event, link := span.Events().AppendEmpty(), span.Links().AppendEmpty()
			event.SetName("seen")
			event.SetTimestamp(7)
			event.SetDroppedAttributesCount(6)
			fill(event.Attributes(), "event")
			link.SetTraceID([16]byte{2})
			link.SetSpanID([8]byte{3})
			link.TraceState().FromRaw("c=d")
			link.SetFlags(1)
			link.SetDroppedAttributesCount(7)
			fill(link.Attributes(), "link")
		}
	}
	return traces
}

var encodings = map[string]struct {
	ptrace.Marshaler
	ptrace.Unmarshaler
	newWriter func(func([]byte, int) error) *Writer
}{
	"JSON":     {&ptrace.JSONMarshaler{}, &ptrace.JSONUnmarshaler{}, NewJSONWriter},
	"protobuf": {&ptrace.ProtoMarshaler{}, &ptrace.ProtoUnmarshaler{}, NewProtoWriter},
}

func TestEveryFieldSurvives(t *testing.T) {
	for fromName, from := range encodings {
		input, err := from.MarshalTraces(everyField(t))
		must(t, err)
		for toName, to := range encodings {
			_, err := to.newWriter(func(batch []byte, spans int) error {
				traces, err := to.UnmarshalTraces(batch)
				must(t, err)
				again, err := from.MarshalTraces(traces)
				if spans != 4 || !bytes.Equal(again, input) || toName == "JSON" && bytes.ContainsAny(batch, "\n\x1b\u009b") {
					t.Errorf("%s to %s:\n got %q\nwant %q", fromName, toName, again, input)
				}
				return err
			}).Copy([]string{"-"}, bytes.NewReader(input), "")
			must(t, err)
		}
	}
}

func TestBatchesStaySmall(t *testing.T) {
	const count = 1000
	input := strings.Repeat(`{"traceId":"1","id":"2","name":"`+strings.Repeat("n", 5000)+`"}`, count)
	for name, to := range encodings {
		total := 0
		_, err := to.newWriter(func(batch []byte, spans int) error {
			if total += spans; len(batch) > 1<<20 {
				t.Errorf("%s: a batch of %d bytes", name, len(batch))
			}
			return nil
		}).Copy([]string{"-"}, strings.NewReader(input), "")
		if err != nil || total != count {
			t.Errorf("%s: %d spans, error %v", name, total, err)
		}
	}
}

func FuzzPdataReadsWhatIsWritten(f *testing.F) {
	for _, from := range encodings {
		input, err := from.MarshalTraces(everyField(f))
		must(f, err)
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, to := range encodings {
			// Most inputs are refused, which is no failure.
			_, _ = to.newWriter(func(batch []byte, _ int) error {
				_, err := to.UnmarshalTraces(batch)
				must(t, err)
				return nil
			}).Copy([]string{"-"}, bytes.NewReader(input), "")
		}
	})
}
