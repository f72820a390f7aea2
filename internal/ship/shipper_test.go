package ship

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/stormproof/stormproof/tracing"
)

// source is a journal that a test adds to.
type source struct {
	recorder *tracing.Recorder
	path     string
	spans    int
}

func newSource(t *testing.T, emits int) *source {
	s := &source{path: filepath.Join(t.TempDir(), "spans.otlp"), spans: 1}
	var err error
	if s.recorder, err = tracing.OpenJournal(s.path, tracing.Process{Run: "run", ID: "id"}, nil); err != nil {
		t.Fatal(err)
	}
	s.recorder.HoldMarks(true) // the tests count spans
	t.Cleanup(func() { must(t, s.recorder.Stop(tracing.Finished)) })
	s.add(emits)
	return s
}

// add records spans of about a kilobyte.
func (s *source) add(emits int) {
	for range emits {
		s.recorder.Emit(tracing.Emit{Task: 1, Values: []byte(strings.Repeat("1", 1000))})
	}
	s.recorder.Flush()
	s.spans += emits
}

func (s *source) size(t *testing.T) int64 {
	info, err := os.Stat(s.path)
	must(t, err)
	return info.Size()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireAllShipped(t *testing.T, shipper *Shipper, s *source, r *receiver) {
	t.Helper()
	must(t, shipper.Close(time.Minute))
	if r.distinct() != s.spans || shipper.Offset() != s.size(t) {
		t.Fatalf("%d of %d spans arrived, up to byte %d of %d", r.distinct(), s.spans, shipper.Offset(), s.size(t))
	}
}

func requireReport(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("got %v, want one line with %q", err, part)
		}
	}
}

func TestShipsEachSpanOnceInSmallRequests(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.start(t)
		s := newSource(t, 5000)
		shipper := r.endpoint(t).Follow(s.path, 0)
		waitFor(t, "the first spans", func() bool { return shipper.Offset() == s.size(t) })
		s.add(10)
		requireAllShipped(t, shipper, s, r)
		for seq, times := range r.seen {
			if times != 1 {
				t.Fatalf("span %d arrived %d times", seq, times)
			}
		}
		if r.largest > maxRequest {
			t.Errorf("a request had %d bytes", r.largest)
		}
	})
}

func TestOutageAndRestartLoseNothing(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		busy := make(chan struct{})
		r.answer = func(ctx context.Context, n int) (*response, error) {
			if n == 4 {
				close(busy)
				<-ctx.Done() // the server is stopped in the middle of this request
			}
			if n == 1 || n == 2 || n == 4 {
				return nil, status.Error(codes.Unavailable, "not now")
			}
			return nil, nil
		}
		r.start(t)
		s := newSource(t, 3000)
		shipper := r.endpoint(t).Follow(s.path, 0)
		<-busy
		r.stop()
		s.add(100)
		// A second shipper shows that the outage lasts for several attempts.
		requireReport(t, r.endpoint(t).Follow(s.path, 0).Close(300*time.Millisecond),
			fmt.Sprintf("%d spans were not shipped to %s://%s", s.spans, r.scheme, r.address))
		r.start(t)
		requireAllShipped(t, shipper, s, r)
	})
}

func TestUnansweredRequestIsSentAgain(t *testing.T) {
	t.Setenv(prefix+"TIMEOUT", "200")
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.answer = func(ctx context.Context, n int) (*response, error) {
			if n > 1 {
				return nil, nil
			}
			<-ctx.Done()
			return nil, status.Error(codes.Unavailable, "too late")
		}
		r.start(t)
		s := newSource(t, 10)
		requireAllShipped(t, r.endpoint(t).Follow(s.path, 0), s, r)
	})
}

func TestCloseGivesUpOnASilentEndpoint(t *testing.T) {
	t.Setenv(prefix+"TIMEOUT", "0")
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.answer = func(ctx context.Context, _ int) (*response, error) {
			<-ctx.Done()
			return nil, status.Error(codes.Unavailable, "too late")
		}
		r.start(t)
		shipper := r.endpoint(t).Follow(newSource(t, 2).path, 0)
		for range 2 {
			requireReport(t, shipper.Close(50*time.Millisecond), "3 spans were not shipped", "did not answer")
		}
		if shipper.Offset() != 0 {
			t.Errorf("the offset is %d", shipper.Offset())
		}
	})
}

func TestRejectedSpansAreReportedAndTheRestShipped(t *testing.T) {
	t.Setenv(prefix+"HEADERS", "Authorization=Bearer%20s3cret")
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.answer = func(_ context.Context, n int) (*response, error) {
			if n == 1 {
				return nil, status.Error(codes.Unauthenticated, "bad\ntoken s3cret")
			}
			return nil, nil
		}
		r.start(t)
		s := newSource(t, 2000)
		shipper := r.endpoint(t).Follow(s.path, 0)
		err := shipper.Close(time.Minute)
		requireReport(t, err, fmt.Sprintf("%d spans were not shipped", s.spans-r.distinct()), "bad token ***")
		if r.distinct() == 0 || shipper.Offset() != 0 {
			t.Errorf("%d spans arrived, and the offset is %d", r.distinct(), shipper.Offset())
		}
	})
}

func TestPartialSuccessIsReported(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.answer = func(context.Context, int) (*response, error) {
			return &response{PartialSuccess: &collectorpb.ExportTracePartialSuccess{RejectedSpans: 2, ErrorMessage: "too old"}}, nil
		}
		r.start(t)
		requireReport(t, r.endpoint(t).Follow(newSource(t, 5).path, 0).Close(time.Minute), "2 spans were not shipped", "too old")
	})
}

func TestTailStartsAtTheOffsetAndLeavesOutATornFrame(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.start(t)
		s := newSource(t, 3)
		from := s.size(t)
		s.add(2)
		whole := s.size(t)
		s.add(4)
		must(t, os.Truncate(s.path, s.size(t)-1))
		shipper := r.endpoint(t).Follow(s.path, from)
		must(t, shipper.Close(time.Minute))
		if fmt.Sprint(r.seen) != "map[5:1 6:1]" || shipper.Offset() != whole {
			t.Errorf("got %v up to byte %d, want spans 5 and 6 up to %d", r.seen, shipper.Offset(), whole)
		}
	})
}

func TestMissingFileIsAwaitedAndReported(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, r *receiver) {
		r.start(t)
		s := newSource(t, 1)
		shipper := r.endpoint(t).Follow(s.path+".later", 0)
		requireReport(t, r.endpoint(t).Follow(s.path+".later", 0).Close(time.Minute), "spans.otlp.later")
		must(t, os.Link(s.path, s.path+".later"))
		requireAllShipped(t, shipper, s, r)
	})
}
