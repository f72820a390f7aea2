//go:build ci

package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/console"
)

var endlessFor = flag.Duration("endless", 30*time.Second, "how long the endless run goes on")

// residentMB returns a process's RSS.
func residentMB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // then it is 0
	return int(numberAfter(`VmRSS:`, string(status))) / 1000
}

func numberAfter(pattern, text string) (n float64) {
	if match := regexp.MustCompile(pattern + `\s+(\S+)`).FindStringSubmatch(text); match != nil {
		n, _ = strconv.ParseFloat(match[1], 64)
	}
	return n
}

func (s *sandbox) megabytesIn(folder string) (size float64) {
	console.WalkFiles(s.path(folder), func(_ string, info fs.FileInfo) { size += float64(info.Size()) / 1e6 })
	return size
}

// endlessChaos has a fault every five seconds, since --chaos draws only a few.
func endlessChaos(length time.Duration) (specs []string) {
	for n := 0; time.Duration(5*n+8)*time.Second < length; n++ {
		worker, at := 1+n%3, 5*n+2
		specs = append(specs, fmt.Sprintf([]string{"restart:w%d@%ds", "pause:w%d@%ds+2s", "partition:w%d@%ds+2s", "break:w%d@%ds"}[n%4], worker, at))
		if n%4 == 3 { // a newcomer, which is killed for good
			specs = append(specs, fmt.Sprintf("join@%ds", at+1), fmt.Sprintf("kill:w%d@%ds", 4+n/4, at+3))
		}
	}
	return specs
}

func TestEndlessRunUnderChaosIsKeptSmall(t *testing.T) {
	s := newLoneSandbox(t)
	file := s.write("endless.yaml", `name: endless
workers: 3
timeout: 5s
max_attempts: 0
spouts: {source: {use: sequence, with: {rate: 2000}}}
bolts:
  relay: {use: relay, parallelism: 2, inputs: [{from: source}]}
  sink: {use: discard, parallelism: 3, inputs: [{from: relay, grouping: fields, fields: [modVal]}]}
`)
	up := s.worker(append([]string{"up", file, "--out", out, "--keep=30MB", "--serve=127.0.0.1:0"}, faultFlags(endlessChaos(*endlessFor)...)...)...)
	page, judge, began := up.page(), up.childWith("--judge-for-launcher"), time.Now()
	for samples := time.Tick(max(2*time.Second, *endlessFor/30)); time.Since(began) < *endlessFor; {
		<-samples
		metrics := s.get(page + "metrics")
		t.Logf("%5.0fs: launcher %3d MB, verifier %4d MB, traces %5.1f MB (kept %4.1f), folder %5.1f MB, %9.0f spans, proof %4.1fs behind",
			time.Since(began).Seconds(), residentMB(up.cmd.Process.Pid), residentMB(judge.Pid), s.megabytesIn(out+"/traces"), s.megabytesIn(out+"/traces/kept.pb"),
			s.megabytesIn(out), numberAfter(`stormproof_spans_total{.*}`, metrics), numberAfter(`stormproof_proof_lag_seconds{.*}`, metrics))
		if numberAfter(`stormproof_verdict{.*verdict="fail".*}`, metrics) != 0 {
			t.Fatalf("the run is failing:\n%s", s.get(page+"result.json"))
		}
	}
	s.await("a deletion", func() bool { return s.deleted() > 0 })
	t.Log(lastLine(&up.drain(0).says("PASS").stdout))
	t.Log(s.resultOf(0, out).Record.Text)
}
