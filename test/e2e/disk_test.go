//go:build ci

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// smallDisk returns a folder with so much room, and the host that sees it.
func (s *sandbox) smallDisk(size string) (*host, string) {
	disk := s.path("disk")
	s.must(os.Mkdir(disk, 0o777))
	h := s.namespace("--mount")
	h.run("mount -t tmpfs -o size=%s tmpfs %q", size, disk)
	return h, disk
}

func TestEndlessRunDrainsBeforeTheDiskIsFull(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"up", "run"} {
		t.Run(command, func(t *testing.T) {
			s := newSandbox(t)
			file := s.write("endless.yaml", `
spouts: {source: {use: sequence}}
bolts: {sink: {use: discard, parallelism: 2, inputs: [{from: source}]}}
`)
			h, disk := s.smallDisk("128m")
			h.worker(command, s.path(file), "--out", filepath.Join(disk, out)).exits(0).says("Draining, as the disk of "+disk, "is nearly full", "The run drained")
			h.start(filepath.Join(bin, "verify"), "--strict", filepath.Join(disk, out)).exits(0)
		})
	}
}

func TestSmallRunFinishesOnASmallDisk(t *testing.T) {
	s := newSandbox(t)
	h, disk := s.smallDisk("2m")
	h.worker("up", subscription, "--strict", "--out", filepath.Join(disk, out)).exits(0).says("The run finished")
}

func TestDiskThatIsFullAtOnceEndsTheRunLoudly(t *testing.T) {
	s := newSandbox(t)
	// Its messages are slow to ack, so a drain has much left to write.
	file := s.write("slow.yaml", `
spouts: {source: {use: sequence}}
bolts: {sink: {use: log, with: {delay: 10ms}, inputs: [{from: source}]}}
`)
	h, disk := s.smallDisk("16m")
	up := h.worker("up", s.path(file), "--out", filepath.Join(disk, out))
	h.run("until grep -qs '\"tuple\"' %[1]q/out/logs/*; do sleep 0.01; done; ! cat /dev/zero > %[1]q/filler", disk)
	up.says(disk, "no space left on device")
	s.await("the launcher's end", up.exited)
	if status := up.cmd.ProcessState.ExitCode(); status != 1 && status != 3 { // 1 if its own journal had no room either
		t.Errorf("worker up ended with status %d", status)
	}
	verify := h.start(filepath.Join(bin, "verify"), filepath.Join(disk, out))
	s.await("a verdict", verify.exited)
	if status := verify.cmd.ProcessState.ExitCode(); status != 0 && status != 3 {
		t.Errorf("verify ended with status %d, want pass or inconclusive", status)
	}
}
