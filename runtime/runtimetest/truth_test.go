package runtimetest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
)

var truthRuns = flag.Uint64("truth", 22, "how many pipelines TestVerdictsAgreeWithTheSink runs")

// TestVerdictsAgreeWithTheSink holds each verdict against what the sink really
// has, which no span tells. With -v it prints how the runs came out.
func TestVerdictsAgreeWithTheSink(t *testing.T) {
	t.Parallel()
	var mutex sync.Mutex
	tally := map[string]int{}
	t.Cleanup(func() {
		for _, row := range slices.Sorted(maps.Keys(tally)) {
			t.Logf("%4d  %s", tally[row], row)
		}
	})
	// The runs mostly wait, so more go at once than there are cores.
	var runs sync.WaitGroup
	slots := make(chan struct{}, 8)
	for seed := range *truthRuns {
		slots <- struct{}{}
		runs.Go(func() {
			defer func() { <-slots }()
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				row := holdAgainstTheSink(t, seed)
				mutex.Lock()
				defer mutex.Unlock()
				tally[row]++
			})
		})
	}
	runs.Wait()
}

func holdAgainstTheSink(t *testing.T, seed uint64) (row string) {
	random := rand.New(rand.NewPCG(seed, 10))
	p := newPipeline(designs[seed%uint64(len(designs))], random)
	workers := 2 + random.IntN(2)
	faults := fault.Draw(seed, workers, 0, messageCount*pace)
	faults = faults[:random.IntN(4)]
	for i := range faults {
		faults[i].For = min(faults[i].For, 1500*time.Millisecond)
	}
	r := &run{Options: Options{Workers: workers, Faults: fault.Specs(faults)}, t: t, Run: &testrun.Run{Dir: rundir.Dir(t.TempDir())}}
	if err := r.play(p.topology(), enoughForEveryReplay(0)); err != nil {
		t.Fatal(err)
	}
	result, err := assertions.Verify([]string{r.Dir.Traces()}, assertions.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := result.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	missing, passed := p.missing(), result.Verdict == assertions.Pass
	if passed && len(missing) > 0 || p.isSound() && !passed {
		t.Errorf("%s under %v ended %+v, and the sink lacks %v\n%s", p.name, faults, r.ended.End, missing, &text)
	}
	if len(missing) > 0 {
		return fmt.Sprintf("%s, some missing: %s", p.name, result.Verdict)
	}
	return fmt.Sprintf("%s, all stored: %s", p.name, result.Verdict)
}
