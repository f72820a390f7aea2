package journal

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

// frameOf puts each span under a resource of its own.
func frameOf(t *testing.T, seqs ...int64) []byte {
	traces := ptrace.NewTraces()
	for _, seq := range seqs {
		span := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty()
		span.Attributes().PutInt("tuple.last_seq", 99)
		span.Attributes().PutInt("tuple.seq", seq)
	}
	data, err := (&ptrace.ProtoMarshaler{}).MarshalTraces(traces)
	if err != nil {
		t.Fatal(err)
	}
	frame := append(make([]byte, HeaderSize), data...)
	Seal(frame)
	return frame
}

func lastSeqOf(t *testing.T, content []byte) (int64, error) {
	path := filepath.Join(t.TempDir(), "spans.otlp")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return LastSeq(path)
}

func TestLastSeqWhereverTheFileIsCut(t *testing.T) {
	first, second := frameOf(t, 1), frameOf(t, 2, 4, 3)
	content := slices.Concat(first, second, make([]byte, 10))
	for size := range len(content) + 1 {
		var want int64
		switch {
		case size >= len(first)+len(second):
			want = 4
		case size >= len(first):
			want = 1
		}
		if got, err := lastSeqOf(t, content[:size]); got != want || err != nil {
			t.Fatalf("cut at %d: got %d, %v, want %d", size, got, err, want)
		}
	}
}

func TestLastSeqOfABadFileIsAnError(t *testing.T) {
	if _, err := lastSeqOf(t, append(frameOf(t, 1), 0, 0, 0, 1, 0xff)); err == nil {
		t.Error("a damaged frame gave no error")
	}
	if _, err := LastSeq(filepath.Join(t.TempDir(), "absent")); err == nil {
		t.Error("a missing file gave no error")
	}
}

func TestCountSpans(t *testing.T) {
	data := frameOf(t, 1, 2, 3)[HeaderSize:]
	if got, err := CountSpans(data); got != 3 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	if _, err := CountSpans(data[:len(data)-1]); err == nil {
		t.Error("cut data gave no error")
	}
}
