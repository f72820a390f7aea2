package runtime_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/engine"
)

type filedSpan struct {
	ptrace.Span
	resource map[string]any
}

// filedSpans returns a run's spans by the first word of their names.
func filedSpans(t *testing.T, c *clustertest.Cluster) map[string][]filedSpan {
	t.Helper()
	spans := map[string][]filedSpan{}
	for _, path := range filesOf(c, "*.otlp") {
		r, err := journal.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var data []byte
		for at := int64(0); err == nil; {
			end, _ := r.End(at)
			if end == at {
				break
			}
			data, err = r.Append(data, at, end)
			at = end
		}
		r.Close()
		traces, err := (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, resource := range traces.ResourceSpans().All() {
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					word, _, _ := strings.Cut(span.Name(), " ")
					spans[word] = append(spans[word], filedSpan{span, resource.Resource().Attributes().AsRaw()})
				}
			}
		}
	}
	return spans
}

func filesOf(c *clustertest.Cluster, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(c.Dir.Traces(), pattern))
	return paths
}

func startWith(t *testing.T, recorder string, topology *runtime.Topology) *clustertest.Cluster {
	t.Helper()
	return clustertest.Start(t, clustertest.Compile(t, topology), 2, func(c *engine.Config) { c.Recorder = recorder })
}

// tracedSink's spans have attributes that would pass for evidence, and broken text.
func tracedSink() runtime.BoltSpec {
	return boltOf("sink", 2, from("source"), func(task *runtime.Task) runtime.BoltFunc {
		return func(in *runtime.Tuple, out *runtime.Collector) error {
			_, span := task.TracerProvider().Tracer("bolt").Start(in.Context(), "save", trace.WithAttributes(
				attribute.String("tuple.op", "ack"), attribute.Int("tuple.seq", 1), attribute.String("row", "\xff")))
			span.End()
			_, span = trace.SpanFromContext(in.Context()).TracerProvider().Tracer("client").Start(in.Context(), "GET")
			span.End()
			return ack(in, out)
		}
	})
}

func TestOwnSpansHangFromTheTransfer(t *testing.T) {
	const tuples = 3000 // more than the SDK's queue holds
	for _, recorder := range []string{engine.RecordJournal, engine.RecordSDK} {
		c := startWith(t, recorder, topologyOf(countTo(tuples), tracedSink()))
		run := c.Wait().MustPass()
		spans, transfers := filedSpans(t, c), map[string]filedSpan{}
		for _, span := range spans["transfer"] {
			transfers[span.TraceID().String()+span.SpanID().String()] = span
		}
		equal(t, "the bolt's spans", len(spans["save"]), tuples)
		equal(t, "the client's spans", len(spans["GET"]), tuples)
		for _, span := range append(spans["save"], spans["GET"]...) {
			parent := transfers[span.TraceID().String()+span.ParentSpanID().String()]
			if span.resource["service.name"] != "sink" || span.resource["tuple.run"] != run.ID ||
				span.resource["service.instance.id"] != parent.resource["service.instance.id"] {
				t.Fatalf("%s has resource %v, and its transfer %v", span.Name(), span.resource, parent.resource)
			}
		}
	}
}

func TestATornFileOfOwnSpansLeavesTheProofAlone(t *testing.T) {
	c := start(t, topologyOf(countTo(5), tracedSink()), 1)
	c.Wait().MustPass()
	for _, size := range []int64{300, 40, 5, 2, 0} {
		if err := os.Truncate(filesOf(c, "*.own.otlp")[0], size); err != nil {
			t.Fatal(err)
		}
		c.Wait().MustPass()
	}
}

func TestNoFileOfOwnSpansUnlessOneIsKept(t *testing.T) {
	c := start(t, topologyOf(countTo(5), bolt("sink", from("source"), ack)), 1)
	c.Wait().MustPass()
	same(t, "files without own spans", filesOf(c, "*.own.otlp"))

	c = startWith(t, engine.RecordNothing, topologyOf(countTo(5), tracedSink()))
	for _, w := range c.Workers {
		clustertest.Receive(t, "the end", w.Done())
	}
	same(t, "files without a recorder", filesOf(c, "*"))
}

func TestEveryAttemptLinksToItsOrigin(t *testing.T) {
	origin := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}, Remote: true})
	source := spout("source", oneField, func(_ context.Context, out *runtime.SpoutCollector) error {
		for _, id := range []string{"", "m"} {
			if _, err := out.Send(runtime.Message{ID: id, Values: []any{id}, Origin: origin}); err != nil {
				return err
			}
		}
		return runtime.ErrExhausted
	})
	for _, recorder := range []string{engine.RecordJournal, engine.RecordSDK} {
		failed := false
		c := startWith(t, recorder, topologyOf(source, bolt("sink", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
			if in.Values()[0] == "m" && !failed {
				failed = true
				out.Fail(in, "once")
				return nil
			}
			return ack(in, out)
		})))
		c.Wait().MustPass("untracked")
		var links []int
		for _, emit := range filedSpans(t, c)["emit"] {
			links = append(links, emit.Links().Len())
			last := emit.Links().At(emit.Links().Len() - 1)
			equal(t, "the link", last.TraceID().String()+last.SpanID().String(), origin.TraceID().String()+origin.SpanID().String())
			equal(t, "a trace of its own", emit.ParentSpanID().IsEmpty() && emit.TraceID() != last.TraceID(), true)
		}
		same(t, "links of the untracked emit and both attempts", links, 1, 1, 2)
	}
}
