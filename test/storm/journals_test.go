//go:build ci

package storm_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

func TestAKilledWorkerIsReaped(t *testing.T) {
	dir := onStorm(t, []string{"--kill-worker", "relay"}, topologies+"kill.yaml")
	judged := needsEveryJournal(t, dir, 3, nil)
	equal(t, "the crashed warning", warns(judged, "crashed"), true)
	equal(t, "some roots timed out", judged.Totals.TimedOut > 0, true)
}

// A tuple, an ack or an outcome that left ahead of its span would have no cause in the dead worker's journal.
func TestABusyWorkersJournalHoldsTheCauseOfAllThatLeftIt(t *testing.T) {
	for _, component := range []string{"numbers", "relay"} {
		t.Run(component, func(t *testing.T) {
			dir := onStorm(t, []string{"--kill-worker", component}, "test/storm/testdata/busy.yaml")
			judged := judge(t, dir, assertions.Options{Allow: []string{"state-kept", "applied-once"}}, assertions.Pass)
			equal(t, "the crashed warning", warns(judged, "crashed"), true)
			equal(t, "messages done", judged.Account.Done, 20000)
			// The stateful relay is not in the spout's worker, so only its own kill takes its state.
			want := map[string]assertions.Verdict{"numbers": assertions.Pass, "relay": assertions.Fail}[component]
			equal(t, "state-kept", rule(t, judge(t, dir, assertions.Options{Allow: []string{"applied-once"}}, want), "state-kept").Verdict, want)
		})
	}
}

// The two workers never overlap, exchange no tuple and do not reap, so only the roster ties them together.
func TestAKilledWorkerThatIsNotReapedNeedsVouchingFor(t *testing.T) {
	dir := onStorm(t, []string{"--workers", "1", "--kill-worker", "relay", "--no-reap"}, topologies+"kill.yaml")
	processes := judge(t, dir, assertions.Options{}, assertions.Inconclusive).Processes
	killed := slices.IndexFunc(processes, func(p assertions.Process) bool { return p.Stop == "" })
	if killed < 0 {
		t.Fatalf("every process stopped: %+v", processes)
	}
	equal(t, "the crashed warning", warns(needsEveryJournal(t, dir, 2, []string{processes[killed].Worker}), "crashed"), true)
}

func TestARebalanceMayChangeTheTimeout(t *testing.T) {
	dir := onStorm(t, []string{"--rebalance", "5s"}, topologies+"kill.yaml")
	needsEveryJournal(t, dir, 4, nil)
	var timeouts []int
	eachSpan(t, dir, func(span *export.Span) {
		if text(span, contract.AttrOp) == contract.OpStart {
			var topology struct {
				Timeout int `json:"timeout_ms"`
			}
			if err := json.Unmarshal([]byte(text(span, contract.AttrTopology)), &topology); err != nil {
				t.Error(err)
			}
			timeouts = append(timeouts, topology.Timeout)
		}
	})
	slices.Sort(timeouts)
	equal(t, "the workers' timeouts", fmt.Sprint(timeouts), "[3000 3000 5000 5000]")
}

// needsEveryJournal wants a run of kill.yaml to pass, and to be inconclusive whichever journals are left out.
func needsEveryJournal(t *testing.T, dir string, processes int, crashed []string) assertions.Run {
	t.Helper()
	opts := assertions.Options{Crashed: crashed}
	whole := judge(t, dir, opts, assertions.Pass)
	equal(t, "messages done", whole.Account.Done, 200)
	journals, err := filepath.Glob(filepath.Join(dir, "traces", "*.otlp"))
	if err != nil || len(journals) != processes {
		t.Fatalf("want %d journals, got %v, %v", processes, journals, err)
	}
	for subset := 1; subset < 1<<processes-1; subset++ {
		var kept []string
		for i, journal := range journals {
			if subset&(1<<i) != 0 {
				kept = append(kept, journal)
			}
		}
		result, err := assertions.Verify(kept, opts)
		if err != nil {
			t.Fatal(err)
		}
		if result.Verdict != assertions.Inconclusive {
			t.Errorf("with only %v, want inconclusive, got:\n%s", kept, inWords(t, result))
		}
	}
	return whole
}
