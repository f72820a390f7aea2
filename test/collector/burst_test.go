//go:build ci

package collector_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/tracing"
)

func TestBurstsSurviveACollectorRestartAndALateJaeger(t *testing.T) {
	const burst = 100_000
	s := newStack(t)
	path := filepath.Join(t.TempDir(), "spans.otlp")
	topology := tracing.Topology{Name: "burst", Components: []tracing.Component{
		{ID: "early", Tasks: []int{1}}, {ID: "many", Tasks: []int{2}},
	}}
	recorder, err := tracing.OpenJournal(path, tracing.Process{Run: "burst", ID: "w1", Topology: topology}, nil)
	must(t, err)
	recorder.HoldMarks(true) // the tests count spans
	endpoint, err := ship.Configure("grpc://"+s.grpc, io.Discard)
	must(t, err)
	shipper := endpoint.Follow(path, 0)
	recordBurst := func() {
		for range burst {
			recorder.Emit(tracing.Emit{Task: 2, Stream: "default"})
		}
	}
	caughtUp := func() bool {
		recorder.Flush()
		info, err := os.Stat(path)
		must(t, err)
		return shipper.Offset() == info.Size()
	}

	stopCollector := s.startCollector(t)
	recordBurst()
	waitFor(t, "the first burst", caughtUp)
	stopCollector()

	recordBurst()
	recorder.Emit(tracing.Emit{Task: 1, Stream: "default"})
	must(t, recorder.Stop(tracing.Finished))
	stopCollector = s.startCollector(t)
	must(t, shipper.Close(time.Minute))
	s.startJaeger(t)
	waitFor(t, "a span sent before Jaeger ran", func() bool { return len(s.search(t, "early")) == 1 })
	stopCollector()

	if got, want := distinctSpans(t, s.file), 2*burst+3; got != want {
		t.Errorf("the Collector's file has %d spans, want %d", got, want)
	}
}

func distinctSpans(t *testing.T, path string) int {
	data, err := os.ReadFile(path)
	must(t, err)
	seen := map[int64]bool{}
	for line := range bytes.Lines(data) {
		traces, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(line)
		must(t, err)
		for _, resource := range traces.ResourceSpans().All() {
			for _, span := range resource.ScopeSpans().At(0).Spans().All() {
				seq, _ := span.Attributes().Get("tuple.seq")
				seen[seq.Int()] = true
			}
		}
	}
	return len(seen)
}
