package live

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/spantest"
)

func TestMain(m *testing.M) {
	patience = 2 * judgeEvery
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitFor(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// deliver sees a message through, and returns its transfer.
func deliver(s *spantest.Scene, id string) *spantest.Span {
	root := s.Root(id, spantest.Far)
	transfer := s.W2.Transfer(root, spantest.Far)
	s.W1.Settle(root, "acked", s.W2.Ack(transfer))
	return transfer
}

func protobuf(t *testing.T, spans ...*spantest.Span) (record []byte) {
	for line := range bytes.Lines(spantest.JSON(spans)) {
		traces, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(line)
		must(t, err)
		encoded, err := (&ptrace.ProtoMarshaler{}).MarshalTraces(traces)
		must(t, err)
		record = append(record, encoded...)
	}
	return record
}

// writer puts a history into journals, a frame for each span.
type writer struct {
	t       *testing.T
	dir     string
	written int
	// packed compresses each frame, and rotates before every other.
	packed  bool
	rotated journal.Stamp
}

func newWriter(t *testing.T) *writer { return &writer{t: t, dir: filepath.Join(t.TempDir(), "run")} }

func (w *writer) path(process string) string { return filepath.Join(w.dir, "traces", process+".otlp") }

// catchUp writes the spans that are new.
func (w *writer) catchUp(spans []*spantest.Span) {
	for ; w.written < len(spans); w.written++ {
		path, frame := w.path(spans[w.written].Process), frameOf(w.t, spans[w.written])
		if w.packed {
			compressor, err := journal.NewCompressor()
			must(w.t, err)
			frame = compressor.Compress(frame)
			if _, err := os.Stat(path); err == nil && w.written%2 == 0 {
				w.rotated, err = journal.Rotate(path, w.rotated, time.Now())
				must(w.t, err)
			}
		}
		appendTo(w.t, path, frame)
	}
}

func frameOf(t *testing.T, spans ...*spantest.Span) []byte {
	frame := append(make([]byte, journal.HeaderSize), protobuf(t, spans...)...)
	journal.Seal(frame)
	return frame
}

func appendTo(t *testing.T, path string, data []byte) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	_, err = file.Write(data)
	must(t, err)
	must(t, file.Close())
}

// judging is a Follower or a Receiver at work.
type judging struct {
	t         *testing.T
	interrupt func()
	ended     chan struct{}
	result    *assertions.Result
	err       error

	mu           sync.Mutex
	told         []string
	spans, shown int
}

func begin(t *testing.T, c Config, judge func(context.Context, Config) (*assertions.Result, error)) *judging {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	j := &judging{t: t, interrupt: cancel, ended: make(chan struct{})}
	c.Tell = func(line string) {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.told = append(j.told, line)
	}
	c.Show = func(result *assertions.Result) {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.spans, j.shown = 0, j.shown+1
		for _, run := range result.Runs {
			j.spans += run.Spans
		}
	}
	go func() {
		defer close(j.ended)
		if j.result, j.err = judge(ctx, c); ctx.Err() == context.DeadlineExceeded {
			t.Error("the judging never ended")
		}
	}()
	t.Cleanup(func() {
		cancel()
		<-j.ended
	})
	return j
}

func follow(t *testing.T, f Follower) *judging {
	return begin(t, f.Config, func(ctx context.Context, c Config) (*assertions.Result, error) {
		f.Config = c
		return f.Follow(ctx)
	})
}

func (j *judging) until(what string, condition func() bool) {
	j.t.Helper()
	waitFor(j.t, what, func() bool {
		j.mu.Lock()
		defer j.mu.Unlock()
		return condition()
	})
}

// sees waits until a result so far has all these spans.
func (j *judging) sees(spans []*spantest.Span) {
	j.t.Helper()
	j.until("a result with all spans", func() bool { return j.spans == len(spans) })
}

// goesOn waits for some more results so far.
func (j *judging) goesOn(results int) {
	j.t.Helper()
	j.mu.Lock()
	wanted := j.shown + results
	j.mu.Unlock()
	j.until("more results", func() bool { return j.shown >= wanted })
}

func (j *judging) tells(part string) {
	j.t.Helper()
	j.until("a line with "+part, func() bool {
		return slices.ContainsFunc(j.told, func(line string) bool { return strings.Contains(line, part) })
	})
}

func (j *judging) ends(want assertions.Verdict) *assertions.Result {
	j.t.Helper()
	<-j.ended
	must(j.t, j.err)
	if j.result.Verdict != want {
		j.t.Fatalf("want the verdict %s, got:\n%s", want, inWords(j.result, nil))
	}
	return j.result
}

func inWords(result *assertions.Result, err error) string {
	var text strings.Builder
	if err == nil {
		err = result.WriteText(&text)
	}
	if err != nil {
		return err.Error()
	}
	return text.String()
}
