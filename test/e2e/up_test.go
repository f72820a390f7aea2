package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestExampleIsProvedOnAnyNumberOfWorkers(t *testing.T) {
	t.Parallel()
	for _, workers := range []int{1, 2, 3, 6} {
		t.Run(strconv.Itoa(workers), func(t *testing.T) {
			s := newSandbox(t)
			s.worker("up", subscription, "--strict", "--out", out, "--workers", strconv.Itoa(workers)).
				exits(0).says("The run finished", "PASS")
			s.wantEachValueOnce(100)
			tasks := map[string]int{}
			for _, task := range s.proved("--strict").Tasks {
				tasks[task.Worker]++
			}
			for n := 1; n <= workers; n++ {
				if tasks["w"+strconv.Itoa(n)] != 6/workers {
					t.Errorf("tasks by worker: %v, want %d on w%d", tasks, 6/workers, n)
				}
			}
		})
	}
}

func TestEachRunGetsANewFolder(t *testing.T) {
	s := newSandbox(t)
	for range 2 {
		s.worker("up", subscription).exits(0).says("on 2 workers, into runs/subscription-", "PASS")
	}
	if logs, _ := filepath.Glob(s.path("runs/*/logs/w[12].log")); len(logs) != 4 {
		t.Errorf("got the logs %q, want two for each run", logs)
	}
}

func TestSDKRecorderIsProved(t *testing.T) {
	s := newSandbox(t)
	s.worker("up", subscription, "--recorder", "sdk", "--strict", "--out", out).exits(0).says("PASS")
	s.wantEachValueOnce(100)
}

func TestNoRecorderRunsWithoutVerifying(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", subscription, "--recorder", "none", "--out", out).exits(0)
	s.wantEachValueOnce(100)
	if traces, _ := os.ReadDir(s.path(out + "/traces")); len(traces) > 0 || up.stdout.String() != "" {
		t.Errorf("got traces %v and the verdict %q, want neither", traces, &up.stdout)
	}
}

func TestNoVerifyLeavesTheProofForLater(t *testing.T) {
	s := newSandbox(t)
	if up := s.worker("up", subscription, "--no-verify", "--out", out).exits(0); up.stdout.String() != "" {
		t.Errorf("got the verdict %q, want none", &up.stdout)
	}
	s.wantEachValueOnce(s.proved("--strict").Totals.Acked)
}

func TestStrictFailsAnUntrackedRun(t *testing.T) {
	s := newSandbox(t)
	file := s.variant("topology.yaml", "count: 100", "count: 100, tracked: false")
	s.worker("up", file, "--strict", "--out", out).exits(1).says("The run finished", "FAIL", "untracked")
	s.wantEachValueOnce(s.proved().Totals.Emits)
}

func TestDurationDrains(t *testing.T) {
	s := newSandbox(t)
	s.worker("up", s.endless(), "--duration", "500ms", "--strict", "--out", out).exits(0).says("The run drained", "PASS")
	s.wantStops("drained", "drained")
	s.wantEachValueOnce(s.proved().Totals.Messages)
}

func TestFileFromAnotherEditorWorks(t *testing.T) {
	s := newSandbox(t)
	file := s.variant("topology.yaml", "# Do two", "\ufeff---\r\n# Do two", "\n", "\r\n", "grouping: fields", "grouping: FIELDS")
	s.worker("up", file, "--strict", "--out", out).exits(0)
	s.wantEachValueOnce(100)
}

func TestHelp(t *testing.T) {
	s := newSandbox(t)
	s.worker().exits(2).says("worker up FILE", "worker run FILE")
	s.worker("--help").exits(0).says("worker up FILE", "worker run FILE")
	page, err := os.ReadFile(filepath.Join(repository, "docs", "worker.md"))
	s.must(err)
	for _, command := range []string{"up", "run", "check"} {
		help := s.worker("help", command).exits(0).says("Usage: worker "+command, "--filter").stdout.String()
		for line := range strings.Lines(help) {
			if words := strings.Fields(line); len(words) > 0 && strings.HasPrefix(words[0], "--") && !strings.Contains(string(page), "`"+words[0]) {
				t.Errorf("docs/worker.md lacks worker %s %s", command, words[0])
			}
		}
	}
}
