package bench

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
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

// residentMB sums over the processes that the logs' first lines name.
func residentMB(out string) (sum float64) {
	logs, _ := filepath.Glob(filepath.Join(out, "logs", "*.log")) // the pattern is valid
	for _, log := range logs {
		text, _ := os.ReadFile(log)
		_, line, _ := bufio.ScanLines(text, true)
		var started struct{ PID int }
		var size, resident float64
		if json.Unmarshal(line, &started) == nil {
			statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", started.PID))
			_, _ = fmt.Sscan(string(statm), &size, &resident)
		}
		sum += resident * float64(os.Getpagesize()) / 1e6
	}
	return sum
}
