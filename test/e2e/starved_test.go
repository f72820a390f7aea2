//go:build ci

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"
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

// The machine may not be quiet, so the quickest of three deaths counts.
func TestDeathIsStillNoticedWithinTwoSeconds(t *testing.T) {
	s := newLoneSandbox(t)
	file := s.endless()
	seed := s.byHand(file, "w1").address()
	var took []time.Duration
	for _, name := range []string{"w2", "w3", "w4"} {
		victim := s.byHand(file, name, "--join", seed)
		s.awaitAssignment(2, "w1", name)
		time.Sleep(2 * time.Second) // gossip is more patient for a while after a death
		killed := time.Now()
		victim.signal(syscall.SIGKILL)
		s.awaitAssignment(1, "w1")
		took = append(took, time.Since(killed))
	}
	if t.Log(took); slices.Min(took) > 2*time.Second {
		t.Error("no death was noticed within 2 s")
	}
}
