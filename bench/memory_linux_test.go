package main

import (
	"flag"
	"testing"
	"time"
)

var soak = flag.Duration("soak", 10*time.Minute, "how long BenchmarkSlowBoltMemory runs")

// BenchmarkSlowBoltMemory samples the workers' resident memory at each tenth of
// a long run behind a slow bolt.
func BenchmarkSlowBoltMemory(b *testing.B) {
	for b.Loop() {
		cmd, out := up(b, "slow-bolt.yaml", "--strict", "--duration", soak.String())
		sampled := make(chan []float64, 1)
		go func() {
			var megabytes []float64
			for range 10 {
				time.Sleep(*soak * 99 / 1000) // the last is just before the drain
				megabytes = append(megabytes, residentMB(out))
			}
			sampled <- megabytes
		}()
		mustPass(b, cmd)
		megabytes := <-sampled
		b.Logf("MB in all workers: %.1f", megabytes)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(megabytes[0], "first-MB")
		b.ReportMetric(megabytes[len(megabytes)-1], "last-MB")
	}
}

func residentMB(out string) float64 { return sumOverWorkers(out, memoryField("VmRSS")) / 1e6 }
