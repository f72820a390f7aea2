//go:build synctests

package main

import (
	"flag"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

var (
	runs = flag.Int("runs", 20, "how many schedules to try")
	seed = flag.Uint64("seed", 0, "what to draw them from")
)

func TestTotalsAreExactUnderSearch(t *testing.T) {
	runtimetest.Search(t, func(trial *runtimetest.Trial) *runtime.Topology {
		s := openShop(trial)
		s.order(200)
		trial.Check(func(result *runtimetest.Result) error { return s.check(result.Folder()) })
		return s.topology()
	}, runtimetest.SearchOptions{Runs: *runs, Seed: *seed})
}
