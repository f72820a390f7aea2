package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// BenchmarkSearch counts the schedules that runtimetest.Search tries in a CPU-minute, for
// three workers and 200 messages. Virtual time needs a test, so it runs one.
func BenchmarkSearch(b *testing.B) {
	const schedules = 500
	test := filepath.Join(b.TempDir(), "search.test")
	if out, err := exec.Command("go", "test", "-c", "-o", test, "../examples/search").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	var rates []float64
	for b.Loop() {
		search := exec.Command(test, "-test.run=TestOrders", fmt.Sprint("-runs=", schedules), fmt.Sprint("-seed=", len(rates)))
		if out, err := search.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		rates = append(rates, schedules/(search.ProcessState.UserTime()+search.ProcessState.SystemTime()).Minutes())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates), "schedules/CPU-minute")
}
