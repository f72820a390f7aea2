//go:build unix

package tracing

import (
	"os"
	"runtime"
	"syscall"
	"testing"
)

// BenchmarkSpanCost reports the CPU time of the whole process per span, so it
// counts the writes, the SDK's goroutine and the garbage collector. The recorders
// take turns, so that a busy machine slows them alike.
func BenchmarkSpanCost(b *testing.B) {
	const trees = 20_000
	discard := func(_ string, p Process, _ func(error)) (*Recorder, error) { return Discard(p), nil }
	var none, journal, sdk, spans float64
	for b.Loop() {
		none += cpuToRecord(b, discard, trees)
		journal += cpuToRecord(b, OpenJournal, trees)
		sdk += cpuToRecord(b, OpenSDK, trees)
		spans += trees * spansPerTree
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(none/spans, "none-cpu-ns/span")
	b.ReportMetric(journal/spans, "journal-cpu-ns/span")
	b.ReportMetric(sdk/spans, "sdk-cpu-ns/span")
	b.ReportMetric(sdk/journal, "sdk/journal")
}

func cpuToRecord(b *testing.B, open opener, trees int) float64 {
	const treesPerFlush = 64 // as if for one batch on a socket
	r, path := mustOpen(b, open)
	runtime.GC()
	before := cpuTime(b)
	for n := range trees {
		if recordTree(r, n); n%treesPerFlush == 0 {
			r.Flush()
		}
	}
	mustStop(b, r)
	spent := cpuTime(b) - before
	if err := os.RemoveAll(path); err != nil {
		b.Fatal(err)
	}
	return float64(spent)
}

func cpuTime(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}
