package e2e

import (
	"path/filepath"
	"syscall"
	"testing"
)

// undrainable writes a topology whose first tuple is never answered and never times out.
func (s *sandbox) undrainable() string {
	return s.variant("undrainable.yaml", "timeout: 5s", "timeout: 0", "{val: 10}", "{val: 10}, ignore_every: 1")
}

func TestCtrlCDrainsAndVerifies(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.endless(), "--strict", "--out", out)
	s.awaitTuples("w1", "w2")
	up.ctrlC()
	up.exits(0).says("The run drained", "PASS")
	s.wantStops("drained", "drained")
	s.wantEachValueOnce(s.proved().Totals.Messages)
}

func TestDrainWhileWorkersStart(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.endless(), "--workers", "4", "--no-verify", "--out", out)
	s.await("the first worker", func() bool { return len(s.logged("started")) > 0 })
	up.signal(syscall.SIGTERM)
	up.exits(0).says("The run drained")
	s.wantStops("drained", "drained", "drained", "drained")
}

// upInto pipes all that an endless run prints into a command. Descriptor 3 keeps
// the process from counting as exited before `worker up` has.
func (s *sandbox) upInto(reader string) *process {
	return s.start("sh", "-c", `"$0" up "$1" --out "$2" 3>&2 2>&1 | `+reader, filepath.Join(bin, "worker"), s.endless(), out)
}

func TestCtrlCOnAPipelineDrains(t *testing.T) {
	s := newSandbox(t)
	pipeline := s.upInto("head -n 1")
	s.awaitTuples("w1", "w2")
	pipeline.ctrlC()
	s.await("the pipeline's end", pipeline.exited)
	s.wantStops("drained", "drained")
}

func TestClosedPipeDrains(t *testing.T) {
	s := newSandbox(t)
	s.upInto("true").exits(0)
	s.wantStops("drained", "drained")
}

func TestSecondCtrlCAborts(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.undrainable(), "--out", out)
	s.await("a tuple", func() bool { return len(s.logged("tuple")) > 0 })
	up.ctrlC()
	up.says("Press Ctrl-C again").ctrlC()
	up.exits(3).says("The run was aborted", "the launcher was interrupted a second time")
	s.wantStops("aborted", "aborted")
	if !s.proved().Aborted {
		t.Error("verify does not see that the run was aborted")
	}
}

func TestFirstCtrlCAfterDurationDoesNotAbort(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.undrainable(), "--duration", "1s", "--out", out)
	s.await("the drain", func() bool { return len(s.logged("draining")) > 0 })
	up.ctrlC()
	up.says("Press Ctrl-C again").ctrlC()
	up.exits(3).says("the launcher was interrupted a second time")
}

func TestTerminatedWorkersLeaveAndTheLastEndsTheRun(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.endless(), "--out", out)
	s.awaitTuples("w1", "w2")
	s.must(up.child("w2").Signal(syscall.SIGTERM)) // it has the spout
	up.says("Worker w2 left.")
	s.awaitTuples("w1")
	s.must(up.child("w1").Signal(syscall.SIGTERM))
	up.exits(0).says("The run drained", "PASS")
	s.wantStops("drained", "left")
	s.wantEveryValue(s.proved().Totals.Messages)
}

func TestNoWorkerOutlivesUp(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGHUP: 1, syscall.SIGTERM: 0} {
		for _, state := range []string{"running", "paused"} {
			t.Run(signal.String()+"/"+state, func(t *testing.T) {
				s := newSandbox(t)
				up := s.worker("up", s.endless(), "--out", out, "--no-verify")
				s.awaitTuples("w1", "w2")
				up.child("w1") // to be killed if it does outlive up
				if w2 := up.child("w2"); state == "paused" {
					s.must(w2.Signal(syscall.SIGSTOP))
				}
				up.signal(signal)
				up.exits(status) // waits for the workers too, which hold its output open
			})
		}
	}
}

func TestNohupKeepsTheRunGoing(t *testing.T) {
	s := newSandbox(t)
	up := s.start("nohup", filepath.Join(bin, "worker"), "up", s.endless(), "--out", out)
	s.awaitTuples("w1", "w2")
	up.signal(syscall.SIGHUP)
	s.awaitTuples("w1", "w2")
	up.signal(syscall.SIGTERM)
	up.exits(0).says("The run drained", "PASS")
}
