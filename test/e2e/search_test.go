package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const placed = `
workers: 5
spouts: {source: {use: sequence, with: {count: 200}}}
bolts:
  relay: {use: relay, parallelism: 3, inputs: [{from: source}]}
  store: {use: discard, inputs: [{from: relay}]}
`

func TestANameAlwaysGetsTheSameTasks(t *testing.T) {
	s := newSandbox(t)
	file := s.write("placed.yaml", placed)
	for n := range 5 {
		folder := fmt.Sprint("run-", n)
		s.worker("up", file, "--out", folder).exits(0)
		rows := strings.Fields(s.verify(folder).exits(0).stdout.String())
		for task, row := range [][]string{{"relay", "1", "w1"}, {"relay", "2", "w2"}, {"relay", "3", "w3"}, {"source", "4", "w4"}, {"store", "5", "w5"}} {
			if !strings.Contains(strings.Join(rows, " "), strings.Join(row, " ")) {
				t.Errorf("in run %d, task %d is not on %s", n, task+1, row[2])
			}
		}
	}
}

func TestFaultsFollowAComponentAndCountAcks(t *testing.T) {
	s := newSandbox(t)
	// The run would be over in milliseconds, were it not held for its faults.
	s.worker("up", s.write("placed.yaml", placed), "--out", out, "--fault=kill:store@100acks", "--fault=kill:store@200acks").exits(0).
		says("Injecting kill:store@100acks, which strikes w5", "Injecting kill:store@200acks, which strikes w", "200 messages done")
	if run := s.proved(); len(slices.DeleteFunc(states(run), func(state string) bool { return !strings.HasSuffix(state, "lost") })) != 2 {
		t.Errorf("the workers are %q", states(run))
	}
	s.worker("up", "placed.yaml", "--fault=kill:stor@1ack").refuses(`did you mean "store"?`)
	s.worker("up", "placed.yaml", "--fault=kill:store@manyacks").refuses("such as 1s, 250ms or 100acks")
}

func TestSearchThatFindsNothingKeepsNothing(t *testing.T) {
	s := newSandbox(t)
	s.worker("search", s.write("placed.yaml", placed), "--workers=3", "--runs=3", "--seed=1").exits(0).says("Run 3 of 3: pass", "PASS: 3 runs passed")
	if kept, _ := filepath.Glob(s.path("runs/*")); len(kept) > 0 {
		t.Errorf("it kept %q", kept)
	}
	s.worker("search", "placed.yaml", "--no-verify").refuses("takes no --no-verify")
}

func TestInterruptedSearchIsNoPassAndPutsTheStoreBack(t *testing.T) {
	s := newSandbox(t)
	s.write("stored.txt", "mine\n")
	search := s.worker("search", s.endless(), "--expect", s.write("store.yaml", "[{values: acked, field: val, found_in: stored.txt}]"))
	s.await("the first run", func() bool {
		logs, _ := filepath.Glob(s.path("runs/*/logs/w2.log"))
		return len(logs) > 0
	})
	search.ctrlC()
	search.exits(3).says("INCONCLUSIVE")
	if rows, err := os.ReadFile(s.path("stored.txt")); string(rows) != "mine\n" {
		t.Errorf("the store has %q, %v", rows, err)
	}
}
