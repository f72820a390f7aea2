//go:build synctests

package kafkatest

import (
	"errors"
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

var (
	runs = flag.Int("runs", 40, "how many schedules to try")
	seed = flag.Uint64("seed", 0, "what to draw them from")
)

func TestSoundPipelineUnderSearch(t *testing.T) {
	runtimetest.Search(t, func(trial *runtimetest.Trial) *runtime.Topology {
		p := newPipeline(trial)
		trial.Check(p.check)
		return p.topology(2)
	}, runtimetest.SearchOptions{Runs: *runs, Seed: *seed})
}

func under(t *testing.T, fault string, check func(*pipeline) error) {
	runtimetest.Search(t, func(trial *runtimetest.Trial) *runtime.Topology {
		p := newPipeline(trial)
		trial.Check(p.check)
		trial.Check(func(*runtimetest.Result) (err error) {
			p.locked(func() { err = check(p) })
			return err
		})
		return p.topology(1)
	}, runtimetest.SearchOptions{Runs: 3, Options: runtimetest.Options{Faults: []string{fault}}})
}

func TestKilledSpoutIsSilent(t *testing.T) {
	under(t, "kill:in@300ms", func(p *pipeline) error {
		if first := p.writes[0]; first[len(first)-1].Sub(first[0]) > 310*time.Millisecond {
			return fmt.Errorf("it wrote at %v", first)
		}
		return nil
	})
}

func TestPausedSpoutIsSilent(t *testing.T) {
	under(t, "pause:in@300ms+600ms", func(p *pipeline) error {
		for i, first := 1, p.writes[0]; i < len(first); i++ {
			if first[i].Sub(first[i-1]) >= 600*time.Millisecond {
				return nil
			}
		}
		return errors.New("it went on writing")
	})
}

func TestRebalanceTakesPartitionsAway(t *testing.T) {
	under(t, "rebalance@20acks+5s", func(p *pipeline) error {
		if first := p.writes[0]; first[len(first)-1].Sub(first[0]) < 5*time.Second {
			return errors.New("the run did not wait for the stranger's partitions")
		}
		return nil
	})
}
