//go:build ci

package e2e

import (
	"flag"
	"fmt"
	"slices"
	"testing"
)

var (
	chaosRuns = flag.Int("chaos", 8, "how many seeded chaos runs to make")
	firstSeed = flag.Int("first-seed", 1_000_000, "the seed of the first; from 1,000,000 up, faults begin at time 0")
)

func TestEveryFaultOnEveryWorker(t *testing.T) {
	var specs []string
	for _, at := range []string{"0s", "500ms"} {
		specs = append(specs, "join@"+at)
		for _, worker := range []string{"w1", "w2", "w3"} {
			for _, kind := range []string{"kill", "restart", "leave", "break"} {
				specs = append(specs, fmt.Sprintf("%s:%s@%s", kind, worker, at))
			}
			// Long enough to be taken for dead, and short enough to come back.
			for _, kind := range []string{"pause", "partition", "slow"} {
				specs = append(specs, fmt.Sprintf("%s:%s@%s+2s", kind, worker, at))
			}
		}
	}
	for _, spec := range specs {
		t.Run(spec, func(t *testing.T) {
			s := newSandbox(t)
			file, messages := s.loaded(4)
			run := s.survivesFaults(file, messages, spec)
			if !slices.ContainsFunc(states(run), func(state string) bool { return state[3:] == "whole finished" }) {
				t.Errorf("no worker finished: %q", states(run))
			}
		})
	}
}

// deeper puts two levels of bolts before the subscribers, and a join beside them.
var deeper = []string{"from: testSpout", "from: second", "\nbolts:\n", `
bolts:
  first: {use: relay, parallelism: 2, inputs: [{from: testSpout}]}
  second: {use: relay, parallelism: 2, inputs: [{from: first, grouping: local_or_shuffle}]}
  join: {use: batch, with: {size: 50, wait: 20ms}, inputs: [{from: testSpout}, {from: second, grouping: partial_key, fields: [val]}]}
  sink: {use: discard, parallelism: 2, inputs: [{from: join, grouping: all}]}
`, "    use: sequence", "    parallelism: 2\n    use: sequence"}

// Seeds take turns among cluster sizes and two topologies, with and without a
// quorum and a short timeout.
func TestChaos(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*chaosRuns; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newSandbox(t)
			workers, changes := []int{3, 3, 4, 2, 5}[seed%5], []string{}
			if seed%3 == 0 {
				changes = append(changes, "quorum: 0", fmt.Sprint("quorum: ", workers/2+1))
			}
			if seed%2 == 0 {
				changes = append(changes, deeper...)
			}
			if seed%7 < 2 {
				// A slow link is no outage, and can make a tree miss so short a timeout.
				changes = append(changes, "timeout: 5s", "timeout: 1s", "max_attempts: 10", "max_attempts: 10")
			}
			file, messages := s.loaded(4, changes...)
			s.survives(file, messages, "--chaos", fmt.Sprint("--seed=", seed), fmt.Sprint("--workers=", workers))
		})
	}
}

func TestSixteenWorkers(t *testing.T) {
	s := newSandbox(t)
	file, messages := s.loaded(1, "parallelism: 2", "parallelism: 15", "parallelism: 3", "parallelism: 16")
	if run := s.survives(file, messages, "--workers=16"); len(states(run)) != 16 {
		t.Errorf("the workers are %q", states(run))
	}
}

func TestWordCountUnderChaos(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*chaosRuns/2; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newSandbox(t)
			workers, settings := []int{2, 3, 2, 4}[seed%4], "workers: 2"
			if seed%3 == 0 && workers > 2 {
				settings += fmt.Sprint("\nquorum: ", workers/2+1)
			}
			file, totals := s.wordCount(4, "workers: 2", settings, "    use: log\n", "    use: log\n    with: {fail_every: 301}\n")
			s.countsExactly(file, totals, "--chaos", fmt.Sprint("--seed=", seed), fmt.Sprint("--workers=", workers))
		})
	}
}
