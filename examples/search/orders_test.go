package orders

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

var (
	mistake = flag.String("mistake", "", "the mistake to make, so that TestOrders fails")
	runs    = flag.Int("runs", 100, "how many schedules to try")
	seed    = flag.Uint64("seed", 0, "what to draw them from")
)

func TestOrders(t *testing.T) {
	runtimetest.Search(t, func(trial *runtimetest.Trial) *runtime.Topology {
		world := &World{Mistake: *mistake}
		trial.Check(func(*runtimetest.Result) error {
			for order := int64(1); order <= Count; order++ {
				if _, stored := world.Stored.Load(order); !stored {
					return fmt.Errorf("order %d was never stored", order)
				}
			}
			if got, want := world.Total.Load(), int64(Count*(Count+1)/2); got != want {
				return fmt.Errorf("the total is %d, and should be %d", got, want)
			}
			return nil
		})
		return world.Topology()
	}, runtimetest.SearchOptions{Runs: *runs, Seed: *seed})
}

// The rest tests the search itself, by what a user would see.
func TestEachMistakeIsFoundAndShrunk(t *testing.T) {
	if *mistake != "" || testing.Short() {
		t.Skip("it makes its own mistakes, in hundreds of runs")
	}
	for mistake, says := range map[string]string{
		"ack-before-flush": "was never stored",
		"commit-on-poll":   "the run is not proved",
		"resumes-late":     "the run is not proved",
		"unanchored":       "unanchored",
		"total-in-memory":  "the total is",
	} {
		t.Run(mistake, func(t *testing.T) {
			search := exec.Command(os.Args[0], "-test.run=TestOrders", "-runs=500", "-mistake="+mistake)
			search.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
			out, err := search.CombinedOutput()
			found := regexp.MustCompile(`(?s)its report is (\S+).*\n\s*(runtimetest.Options\{.*\})`).FindSubmatch(out)
			if err == nil || found == nil || !strings.Contains(string(out), says) || strings.Count(string(found[2]), "@") > 2 {
				t.Fatalf("got %v\n%s", err, out)
			}
			if _, err := os.Stat(string(found[1])); err != nil {
				t.Error(err)
			}
		})
	}
}
