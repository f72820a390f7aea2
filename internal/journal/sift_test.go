package journal_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/journal"
)

func resourceWith(name string, seqs ...int64) *tracepb.ResourceSpans {
	number := func(key string, n int64) *commonpb.KeyValue {
		return &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: n}}}
	}
	scope := &tracepb.ScopeSpans{Scope: &commonpb.InstrumentationScope{Name: name}, SchemaUrl: "after the spans"}
	for _, seq := range seqs {
		scope.Spans = append(scope.Spans, &tracepb.Span{Name: name, Attributes: []*commonpb.KeyValue{number("other", 2), number(contract.AttrSeq, seq)}})
	}
	return &tracepb.ResourceSpans{Resource: &resourcepb.Resource{Attributes: []*commonpb.KeyValue{number(name, 1)}}, ScopeSpans: []*tracepb.ScopeSpans{scope}}
}

func TestSiftKeepsSpansWithTheirResources(t *testing.T) {
	data, _ := proto.Marshal(&tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{resourceWith("a", 1, 2, 3), resourceWith("b", 4), resourceWith("c", 5)}})
	sifted, err := journal.Sift(data, func(seq int64) bool { return slices.Contains([]int64{2, 5}, seq) })
	var got tracepb.TracesData
	if err != nil || proto.Unmarshal(sifted, &got) != nil ||
		!proto.Equal(&got, &tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{resourceWith("a", 2), resourceWith("c", 5)}}) {
		t.Errorf("got %v, %v", &got, err)
	}
	if sifted, err := journal.Sift(data, func(int64) bool { return false }); sifted != nil || err != nil {
		t.Errorf("got %q and %v, want nothing", sifted, err)
	}
	if _, err := journal.Sift(data[:len(data)-1], func(int64) bool { return false }); err == nil {
		t.Error("a cut frame is no error")
	}
}

func TestTheFileWithTheLastFrameIsNotPassed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w.otlp")
	write := func(content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("\x00\x00\x00\x01a")
	stamp, err := journal.Rotate(path, 0, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	inFirst, atSecond, inSecond := journal.Position{Offset: 5}, journal.Position{After: stamp}, journal.Position{After: stamp, Offset: 5}
	if inFirst.Passed(stamp) || atSecond.Passed(stamp) || !inSecond.Passed(stamp) || inSecond.Passed(0) {
		t.Error("Passed is wrong")
	}
	if !inFirst.AtEnd(path) || (journal.Position{}).AtEnd(path) || journal.Gone(path) {
		t.Error("a journal whose writer died between two files is misread")
	}
	write("\x00\x00\x00\x01b\x00\x00\x00\x09torn")
	if inFirst.AtEnd(path) || atSecond.AtEnd(path) || !inSecond.AtEnd(path) {
		t.Error("AtEnd is wrong")
	}
}
