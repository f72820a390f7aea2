package tracing

import (
	"context"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
)

// pass lets virtual time go by, and what is then due happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func marksIn(t *testing.T, path string) []decoded {
	return slices.DeleteFunc(readSpans(t, path), func(d decoded) bool { return d.attrs["tuple.op"] != "mark" })
}

func TestAfterTheFirstOnlyAQuietProcessRecordsMarks(t *testing.T) {
	forEachSink(t, func(t *testing.T, open opener) {
		synctest.Test(t, func(t *testing.T) {
			r, path := mustOpen(t, open)
			r.HoldMarks(false)
			expect := func(when string, want int) {
				t.Helper()
				if got := len(marksIn(t, path)); got != want {
					t.Fatalf("%s the file has %d marks, want %d", when, got, want)
				}
			}
			batch := r.Batch()
			for range 10 {
				pass(400 * time.Millisecond)
				batch.Emit(Emit{Task: 6})
				batch.Commit()
			}
			pass(quietTime - time.Millisecond)
			expect("while it is busy", 1)
			pass(time.Millisecond)
			expect("after half a second", 2)
			pass(2 * quietTime)
			expect("after a second more", 4)
			r.HoldMarks(true)
			pass(time.Minute)
			expect("while they are held", 4)
			r.HoldMarks(false)
			pass(quietTime)
			expect("after that", 5)
			mustStop(t, r)
			pass(time.Minute)
			expect("after the stop", 5)
			if keys := slices.Sorted(maps.Keys(marksIn(t, path)[0].attrs)); !slices.Equal(keys, []string{"tuple.op", "tuple.seq"}) {
				t.Errorf("a mark has the attributes %v", keys)
			}
		})
	})
}

func TestMarksFillFewTracesOfTheirOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, path := mustOpen(t, OpenJournal)
		r.HoldMarks(false)
		pass((2*mostInTrace + 1) * quietTime)
		traces := map[[16]byte]int{}
		for _, mark := range marksIn(t, path) {
			traces[mark.TraceID()]++
		}
		if sizes := slices.Sorted(maps.Values(traces)); !slices.Equal(sizes, []int{1, mostInTrace, mostInTrace}) || traces[r.start.Trace] > 0 {
			t.Errorf("the marks' traces have the sizes %v, and %d are in the start's", sizes, traces[r.start.Trace])
		}
	})
}

func TestAMarkDoesNotWaitInAProvidersBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		exporter := tracetest.NewInMemoryExporter()
		provider := sdktrace.NewTracerProvider(
			sdktrace.WithBatcher(exporter, sdktrace.WithBatchTimeout(time.Hour)),
			sdktrace.WithResource(resource.NewSchemaless(subscription.Attributes()...)))
		r, err := New(provider, subscription)
		if err != nil {
			t.Fatal(err)
		}
		pass(quietTime)
		if spans := exporter.GetSpans(); len(spans) != 2 || spans[1].Name != "mark" {
			t.Errorf("the exporter has %d spans, want a start and a mark", len(spans))
		}
		mustStop(t, r)
		if err := provider.Shutdown(context.Background()); err != nil {
			t.Error(err)
		}
	})
}
