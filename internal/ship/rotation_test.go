package ship

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/tracing"
)

func newStoredSource(t *testing.T, storage tracing.Storage) *source {
	s := &source{path: filepath.Join(t.TempDir(), "spans.otlp"), spans: 1}
	var err error
	s.recorder, err = storage.OpenJournal(s.path, tracing.Process{Run: "run", ID: "id"}, nil)
	must(t, err)
	s.recorder.HoldMarks(true) // the tests count spans
	t.Cleanup(func() { must(t, s.recorder.Stop(tracing.Finished)) })
	return s
}

func requireEachOnce(t *testing.T, s *source, r *receiver) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	for seq := range int64(s.spans) {
		if times := r.seen[seq+1]; times != 1 {
			t.Fatalf("span %d of %d arrived %d times", seq+1, s.spans, times)
		}
	}
}

func TestShippersHandOverWhileFilesRotate(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.start(t)
		s := newStoredSource(t, tracing.Storage{Compress: "zstd", RotateBytes: 1500})
		var at journal.Position
		for range 10 {
			s.add(1)
			shipper := r.endpoint(t).FollowJournal(s.path, at)
			for n := range 50 {
				s.add(n % 4)
			}
			must(t, shipper.Close(time.Minute))
			at = shipper.Position()
		}
		requireEachOnce(t, s, r)
	})
}

func TestCursorMissesNoFrameOfARacingWriter(t *testing.T) {
	const emits = 1000
	s := newStoredSource(t, tracing.Storage{RotateBytes: 4000})
	written := make(chan struct{})
	go func() {
		defer close(written)
		for range emits {
			s.add(1)
		}
	}()
	c := cursor{path: s.path, mayRotate: true}
	defer c.close()
	read := 0
	for writing := true; writing; {
		select {
		case <-written:
			writing = false
		default:
		}
		_ = c.skipRest(func(request []byte) { read += spansIn(request) }) // the first file may be missing for a moment
	}
	if read != 1+emits {
		t.Errorf("it read %d spans of %d", read, 1+emits)
	}
}

func TestJournalThatEndsBetweenTwoFilesIsShippedWhole(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.start(t)
		s := newStoredSource(t, tracing.Storage{RotateBytes: 1})
		s.add(5)
		s.recorder.Emit(tracing.Emit{Task: 1})
		s.recorder.Flush()
		must(t, os.Remove(s.path))
		must(t, r.endpoint(t).FollowJournal(s.path, journal.Position{}).Close(time.Minute))
		requireEachOnce(t, s, r)
		must(t, os.WriteFile(s.path, nil, 0o600)) // for the recorder's stop
	})
}

func TestRequestsAreBoundedByTheirUncompressedSize(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.start(t)
		s := newStoredSource(t, tracing.Storage{Compress: "zstd"})
		s.add(5000)
		must(t, r.endpoint(t).FollowJournal(s.path, journal.Position{}).Close(time.Minute))
		if requireEachOnce(t, s, r); r.largest > maxRequest {
			t.Errorf("a request had %d bytes", r.largest)
		}
	})
}
