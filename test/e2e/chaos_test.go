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
	firstSeed = flag.Int("first-seed", 1, "the seed of the first")
)

func TestEveryFaultOnEveryWorker(t *testing.T) {
	specs := []string{"join@500ms"}
	for _, worker := range []string{"w1", "w2", "w3"} {
		for _, kind := range []string{"kill", "restart", "leave", "break"} {
			specs = append(specs, fmt.Sprintf("%s:%s@500ms", kind, worker))
		}
		// Long enough to be taken for dead, and short enough to come back.
		for _, kind := range []string{"pause", "partition", "slow"} {
			specs = append(specs, fmt.Sprintf("%s:%s@500ms+2s", kind, worker))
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

// Seeds take turns among cluster sizes, with and without a quorum and a short timeout.
func TestChaos(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*chaosRuns; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newSandbox(t)
			workers, changes := []int{3, 3, 4, 2, 5}[seed%5], []string{}
			if seed%3 == 0 {
				changes = append(changes, "quorum: 0", fmt.Sprint("quorum: ", workers/2+1))
			}
			if seed%4 == 0 {
				changes = append(changes, "timeout: 5s", "timeout: 1s")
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
