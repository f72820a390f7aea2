package e2e

import (
	"maps"
	"syscall"
	"testing"
)

func TestWorkersStartedByHandShareAFolder(t *testing.T) {
	s := newSandbox(t)
	a := s.worker("run", subscription, "--name", "a", "--min-workers", "3", "--out", out)
	b := s.worker("run", subscription, "--name", "b", "--min-workers", "3", "--out", out, "--join", a.address())
	c := s.worker("run", subscription, "--name", "c", "--min-workers", "3", "--out", out, "--join", b.address())
	for _, worker := range []*process{a, b, c} {
		worker.exits(0).says("once the run has 3 workers", "The run finished.")
	}
	s.wantEachValueOnce(100)
	tasks := map[string]int{}
	for _, task := range s.proved("--strict").Tasks {
		tasks[task.Worker]++
	}
	if want := map[string]int{"a": 2, "b": 2, "c": 2}; !maps.Equal(tasks, want) {
		t.Errorf("tasks by worker: %v, want %v", tasks, want)
	}
}

func TestStrangersAreRefusedAndDoNoHarm(t *testing.T) {
	s := newSandbox(t)
	founder := s.worker("run", subscription, "--run", "ours", "--min-workers", "2", "--out", out)
	join := func(args ...string) *process {
		return s.worker(append([]string{"run", "--join", founder.address(), "--out", out}, args...)...)
	}
	join(s.variant("shape.yaml", "parallelism: 3", "parallelism: 4")).refuses("runs another topology")
	join(s.variant("option.yaml", "{val: 10}", "{val: 11}")).refuses("runs another topology")
	join(subscription, "--run", "theirs").refuses("another run", `"ours"`, `"theirs"`)

	join(s.variant("comment.yaml", "# Do two", "# Can two")).exits(0).says("of run ours")
	founder.exits(0)
	s.wantEachValueOnce(100)
	if run := s.proved("--strict"); len(run.Processes) != 2 {
		t.Errorf("got the processes %v, want 2", run.Processes)
	}
}

func TestLastWorkerToLeaveDrainsTheRun(t *testing.T) {
	s := newSandbox(t)
	file := s.endless()
	a := s.worker("run", file, "--name", "a", "--min-workers", "2", "--out", out)
	b := s.worker("run", file, "--name", "b", "--join", a.address(), "--out", out)
	s.awaitTuples("a", "b")
	a.signal(syscall.SIGTERM)
	a.exits(0).says("The worker left the run.")
	s.awaitTuples("b")
	b.ctrlC()
	b.exits(0).says("The run drained.")
	s.wantStops("left", "drained")
	s.wantEveryValue(s.proved().Totals.Messages)
}

func TestSecondCtrlCAbortsAWorker(t *testing.T) {
	s := newSandbox(t)
	worker := s.worker("run", s.undrainable(), "--name", "a", "--out", out)
	s.await("a tuple", func() bool { return len(s.logged("tuple")) > 0 })
	worker.ctrlC()
	worker.says("Press Ctrl-C again").ctrlC()
	worker.exits(1).says("the run was aborted", "was interrupted a second time")
	s.wantStops("aborted")
}
