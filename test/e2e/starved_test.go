//go:build ci

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestManyWorkersOnOneCoreBuryNobody(t *testing.T) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		t.Skip("finding a core needs /proc")
	}
	core := string(regexp.MustCompile(`Cpus_allowed_list:\s*(\d+)`).FindSubmatch(status)[1])
	for workers, flag := range map[int]string{32: "--strict", 64: "--strict=false"} {
		t.Run(fmt.Sprint(workers), func(t *testing.T) {
			s := newLoneSandbox(t)
			file := s.write("wide.yaml", `
spouts: {source: {use: sequence, with: {count: 5000}}}
bolts:
  relay: {use: relay, parallelism: 32, inputs: [{from: source}]}
  sink: {use: log, parallelism: 31, inputs: [{from: relay}]}
`)
			up := s.start("taskset", "-c", core, filepath.Join(bin, "worker"), "up", file, "--out", out, fmt.Sprint("--workers=", workers), flag)
			<-up.done // however long a starved run takes
			up.exits(0).says("The run finished", "5,000 messages done")
		})
	}
}
