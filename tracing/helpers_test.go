package tracing

import (
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

var subscription = Process{Run: "run-1", ID: "w1-abcd", Worker: "w1", Topology: Topology{
	Name: "subscription", TimeoutMS: 5000, MaxPending: 1,
	Components: []Component{
		{ID: "TestBoltDouble", Kind: "bolt", Tasks: []int{1, 2, 3}},
		{ID: "TestBoltOrig", Kind: "bolt", Tasks: []int{4, 5}},
		{ID: "testSpout", Kind: "spout", Tasks: []int{6}, Streams: map[string][]string{"default": {"modVal", "val"}}},
	},
}}

type opener func(path string, p Process, fatal func(error)) (*Recorder, error)

func forEachSink(t *testing.T, test func(t *testing.T, open opener)) {
	t.Run("journal", func(t *testing.T) { test(t, OpenJournal) })
	t.Run("sdk", func(t *testing.T) { test(t, OpenSDK) })
}

func mustOpen(t testing.TB, open opener) (r *Recorder, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "spans.otlp")
	r, err := open(path, subscription, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.HoldMarks(true) // the tests count spans
	t.Cleanup(func() { mustStop(t, r) })
	return r, path
}

func mustStop(t testing.TB, r *Recorder) {
	t.Helper()
	if err := r.Stop(Finished); err != nil {
		t.Fatal(err)
	}
}

// recordTree records the six spans of one root of the subscription experiment.
func recordTree(r *Recorder, n int) {
	digits := [...]byte{'0' + byte(n/100%10), '0' + byte(n/10%10), '0' + byte(n%10)}
	targets := [...]int{1 + n%3, 4 + n%2}
	digest := uint64(n) * 0x9e3779b97f4a7c15
	root := r.Emit(Emit{
		Task: 6, Stream: "default", Targets: targets[:], Digest: digest, MessageID: string(digits[:]), Attempt: 1,
	})
	var receipt uint64
	for _, task := range targets {
		transfer := r.Transfer(Transfer{Emit: root, Source: 6, Task: task, Local: task%2 == 0, Digest: digest, Key: digits[2:]})
		receipt += r.Ack(task, transfer).ID
	}
	r.Settle(6, root, Acked, receipt)
}

const spansPerTree = 6

// decoded is a span as the Collector's library reads it.
type decoded struct {
	ptrace.Span
	scope           string
	attrs, resource map[string]any
}

func (d decoded) seq() int64 { return d.attrs["tuple.seq"].(int64) }

// wholeFrames returns the content of each whole frame in a file.
func wholeFrames(t testing.TB, path string) (frames [][]byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for len(data) >= 4 {
		end := 4 + int(binary.BigEndian.Uint32(data))
		if end > len(data) {
			break
		}
		frames, data = append(frames, data[4:end]), data[end:]
	}
	return frames
}

// readSpans returns a file's spans by number. It fails the test unless each frame
// carries on from the one before without a gap, and no time goes back.
func readSpans(t testing.TB, path string) (spans []decoded) {
	t.Helper()
	for _, frame := range wholeFrames(t, path) {
		spans = append(spans, decodeFrame(t, frame)...)
	}
	latest := map[any]pcommon.Timestamp{} // by task
	for i, span := range spans {
		if span.seq() != int64(i+1) {
			t.Fatalf("span %d has tuple.seq %d", i+1, span.seq())
		}
		if span.StartTimestamp() >= span.EndTimestamp() || span.EndTimestamp() < latest[span.attrs["tuple.task"]] {
			t.Fatalf("span %d runs from %v to %v", i+1, span.StartTimestamp(), span.EndTimestamp())
		}
		latest[span.attrs["tuple.task"]] = span.EndTimestamp()
	}
	return spans
}

func decodeFrame(t testing.TB, frame []byte) (spans []decoded) {
	t.Helper()
	// The generated code insists on valid UTF-8, which pdata does not.
	if err := proto.Unmarshal(frame, &tracepb.TracesData{}); err != nil {
		t.Fatal(err)
	}
	traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(frame)
	if err != nil {
		t.Fatal(err)
	}
	for _, resource := range traces.ResourceSpans().All() {
		attrs := resource.Resource().Attributes().AsRaw()
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				spans = append(spans, decoded{span, scope.Scope().Name(), span.Attributes().AsRaw(), attrs})
			}
		}
	}
	slices.SortFunc(spans, func(a, b decoded) int { return cmp.Compare(a.seq(), b.seq()) })
	return spans
}
