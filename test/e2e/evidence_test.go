package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stormproof/stormproof/assertions"
)

const spoutCheckpoint = out + "/state/task-6.checkpoint"

func (p *process) kill() {
	p.s.Helper()
	p.signal(syscall.SIGKILL)
	p.exits(-1)
}

// drain ends the run through its last worker, or through `worker up`.
func (p *process) drain(status int) *process {
	p.s.Helper()
	p.ctrlC()
	return p.exits(status).says("The run drained")
}

// crashAfterCheckpoint leaves the folder of a run "resumed" whose only worker was killed.
func (s *sandbox) crashAfterCheckpoint() (file string) {
	file = s.endless()
	a := s.byHand(file, "a", "--run=resumed")
	s.await("a checkpoint", func() bool { _, err := os.Stat(s.path(spoutCheckpoint)); return err == nil })
	a.kill()
	return file
}

func (s *sandbox) wantCrash(run assertions.Run) {
	s.Helper()
	if !slices.ContainsFunc(run.Warnings, func(w assertions.Warning) bool { return w.ID == "crashed" && w.Count == 1 }) {
		s.Errorf("the warnings are %+v, want one crash", run.Warnings)
	}
	if locks, _ := filepath.Glob(s.path(out + "/traces/*.lock*")); len(locks) > 0 {
		s.Errorf("locks are left: %q", locks)
	}
}

func TestSurvivorReapsAKilledWorker(t *testing.T) {
	s := newSandbox(t)
	a, b := s.pair(s.endless())
	b.kill()
	s.awaitEvent("a", "reaped")
	s.awaitAssignment(1, "a")
	s.awaitTuples("a")
	a.drain(0)
	run := s.proved()
	s.wantStates(run, "a whole drained", "b lost")
	s.wantCrash(run)
}

func TestLaterWorkerReapsAndResumes(t *testing.T) {
	s := newSandbox(t)
	file := s.crashAfterCheckpoint()
	s.verify(out).exits(3)
	last := slices.Max(s.loggedValues()["TestBoltOrig"])
	b := s.byHand(file, "b", "--run=resumed")
	s.await("new values", func() bool { return slices.Max(s.loggedValues()["TestBoltOrig"]) > last })
	b.drain(0)
	run := s.proved()
	s.wantStates(run, "a lost", "b whole drained")
	s.wantCrash(run)
	s.wantEveryValue(run.Totals.Messages)
	if values := s.loggedValues()["TestBoltOrig"]; values[1] == 1 {
		t.Error("the spout started over")
	}
}

func TestPausedWorkerIsNotReaped(t *testing.T) {
	s := newSandbox(t)
	a, b := s.pair(s.endless())
	b.signal(syscall.SIGSTOP)
	s.awaitAssignment(1, "a")
	a.drain(0) // a worker looks for the dead once more as it stops
	if reaped := s.events("a", "reaped"); len(reaped) > 0 {
		t.Errorf("a reaped %+v", reaped)
	}
	b.kill()
	s.verify(out).exits(3)
}

func TestCrashUnderTheSDKIsInconclusive(t *testing.T) {
	t.Parallel()
	// The SDK's file then holds a part of the process's spans.
	awaitBatch := func(s *sandbox, worker string) {
		journal := s.path(out + "/traces/" + s.awaitEvent(worker, "started").Process + ".otlp")
		s.await("a batch of spans", func() bool { text, _ := os.ReadFile(journal); return strings.Contains(string(text), "transfer") })
		s.awaitTuples(worker)
	}
	t.Run("by hand", func(t *testing.T) {
		s := newSandbox(t)
		a, b := s.pair(s.endless(), "--recorder=sdk")
		awaitBatch(s, "b")
		b.kill()
		s.awaitAssignment(1, "a")
		a.drain(0)
		s.verify(out).exits(3).says("INCONCLUSIVE")
	})
	t.Run("under up", func(t *testing.T) {
		s := newSandbox(t)
		up := s.worker("up", s.endless(), "--out", out, "--recorder=sdk")
		awaitBatch(s, "w2")
		s.must(up.child("w2").Kill())
		s.awaitAssignment(1, "w1")
		up.drain(3).says("Worker w2 died", "INCONCLUSIVE")
	})
}

func TestDamagedCheckpointIsNamedAndAborts(t *testing.T) {
	s := newSandbox(t)
	file := s.crashAfterCheckpoint()
	whole, tuples := s.contents()[s.path(spoutCheckpoint)], len(s.logged("tuple"))
	for _, damaged := range []string{"", whole[:len(whole)/2], strings.Replace(whole, `through "`, `through "9`, 1)} {
		s.write(spoutCheckpoint, damaged)
		s.byHand(file, "b", "--run=resumed").exits(1).says("aborted", spoutCheckpoint+" is damaged")
		if len(s.logged("tuple")) != tuples || s.contents()[s.path(spoutCheckpoint)] != damaged {
			t.Errorf("the spout went on from %q", damaged)
		}
	}
	s.proved()
}

func TestWorkerThatCannotWriteDiesLoudly(t *testing.T) {
	s := newSandbox(t)
	file := s.endless()
	a := s.byHand(file, "a", "--min-workers=2")
	b := s.start("sh", "-c", `ulimit -f 100 && exec "$@"`, "sh",
		filepath.Join(bin, "worker"), "run", file, "--name=b", "--out", out, "--join", a.address())
	b.exits(1).says("cannot record spans", out+"/traces/b-", "file too large")
	s.awaitAssignment(1, "a")
	a.drain(0)
	s.wantCrash(s.proved())
}
