package tracing

import (
	"context"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/stormproof/stormproof/assertions"
)

var pair = Process{Run: "run-1", ID: "main-1", Worker: "main", Topology: Topology{Name: "pair", Components: []Component{
	{ID: "source", Kind: "spout", Tasks: []int{1}, Streams: map[string][]string{"default": {"n"}}},
	{ID: "sink", Kind: "bolt", Tasks: []int{2}, Inputs: []Input{{From: "source", Stream: "default", Grouping: "shuffle"}}},
}}}

func providerOf(p Process, options ...sdktrace.TracerProviderOption) *sdktrace.TracerProvider {
	return sdktrace.NewTracerProvider(append(options, sdktrace.WithResource(resource.NewSchemaless(p.Attributes()...)))...)
}

func limited(count, length int) sdktrace.TracerProviderOption {
	limits := noLimits
	limits.AttributeCountLimit, limits.AttributeValueLengthLimit = count, length
	return sdktrace.WithRawSpanLimits(limits)
}

// skipping samples out the spans whose names start with it.
type skipping string

func (s skipping) Description() string { return string(s) }

func (s skipping) ShouldSample(p sdktrace.SamplingParameters) sdktrace.SamplingResult {
	if strings.HasPrefix(p.Name, string(s)) {
		return sdktrace.SamplingResult{Decision: sdktrace.Drop}
	}
	return sdktrace.SamplingResult{Decision: sdktrace.RecordAndSample}
}

func TestAProviderThatMissesTheStartIsRefused(t *testing.T) {
	for want, provider := range map[string]trace.TracerProvider{
		"not sampled":           noop.NewTracerProvider(),
		"AlwaysSample":          providerOf(pair, sdktrace.WithSampler(sdktrace.NeverSample())),
		"tuple.topology is cut": providerOf(pair, limited(-1, 20)),
		"Process.Attributes":    sdktrace.NewTracerProvider(),
	} {
		if _, err := New(provider, pair); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// judgePair records two sound trees, whose long message ids differ only at the end.
func judgePair(t *testing.T, p Process, options ...sdktrace.TracerProviderOption) (assertions.Run, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spans.otlp")
	out, err := createFile(path, Storage{})
	if err == nil {
		err = out.publish(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	provider := providerOf(p, append(options, sdktrace.WithBatcher(newFileExporter(out)))...)
	r, err := New(provider, p)
	if err != nil {
		t.Fatal(err)
	}
	r.HoldMarks(true) // the tests count spans
	r.Assign(1, map[string][]int{p.ID: {1, 2}})
	for _, id := range []string{"a", "b"} {
		root := r.Emit(Emit{Task: 1, Stream: "default", Targets: []int{2}, MessageID: strings.Repeat("x", 1000) + id})
		ack := r.Ack(2, r.Transfer(Transfer{Emit: root, Source: 1, Task: 2, Local: true}))
		r.Settle(1, root, Acked, ReceiptShare(1, ack))
	}
	shortfall := r.Stop(Finished)
	if err := provider.Shutdown(context.Background()); err != nil || out.close() != nil {
		t.Fatal("cannot close the file", err)
	}
	result, err := assertions.Verify([]string{path}, assertions.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result.Runs[0], shortfall
}

func TestALossyProviderIsInconclusive(t *testing.T) {
	options := map[string]sdktrace.TracerProviderOption{"few attributes": limited(5, -1), "short attributes": limited(-1, 900)}
	for _, op := range []string{"assign", "emit", "transfer", "ack", "settle", "stop"} {
		options["no "+op] = sdktrace.WithSampler(skipping(op))
	}
	for name, option := range options {
		if run, shortfall := judgePair(t, pair, option); run.Verdict != assertions.Inconclusive || shortfall == nil {
			t.Errorf("%s: the verdict is %s, and Stop returned %v", name, run.Verdict, shortfall)
		}
	}
}

func TestAnEngineSaysWhatItLacks(t *testing.T) {
	p := pair
	p.Lacks = []Lack{LacksDrops, LacksReceipts}
	run, err := judgePair(t, p)
	if err != nil || run.Verdict != assertions.Pass || !reflect.DeepEqual(run.Lacks, []string{"drops", "receipts"}) {
		t.Errorf("got %s, lacking %q, %v", run.Verdict, run.Lacks, err)
	}
	forEachSink(t, func(t *testing.T, open opener) {
		r, path := mustOpen(t, func(path string, _ Process, fatal func(error)) (*Recorder, error) { return open(path, p, fatal) })
		r.Settle(1, Span{}, Acked, 1)
		mustStop(t, r)
		spans := readSpans(t, path)
		if !reflect.DeepEqual(spans[0].attrs["tuple.lacks"], []any{"drops", "receipts"}) || spans[1].attrs["tuple.receipt"] != nil {
			t.Errorf("the start has %v, and the settle %v", spans[0].attrs, spans[1].attrs)
		}
	})
}
