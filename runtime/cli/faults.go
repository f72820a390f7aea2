package cli

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
)

type faultFlags struct {
	command *command
	specs   []string
	chaos   bool
	seed    int64
}

func addFaultFlags(c *command) *faultFlags {
	f := &faultFlags{command: c}
	c.StringArrayVar(&f.specs, "fault", nil, "inject a fault, timed from the first assignment; may be repeated. A `SPEC` is like "+
		"kill:w2@1s, restart:w2@1s, leave:w2@1s, join@1s, break:w2@1s, pause:w2@1s+3s, partition:w2@1s+3s or slow:w2@1s+3s. "+
		"A component stands for the worker of its first task, and a count of acks for a time: kill:store@100acks")
	c.BoolVar(&f.chaos, "chaos", false, "inject random faults, and print them as --fault flags")
	c.Int64Var(&f.seed, "seed", 0, "the `number` from which --chaos draws (default: a random one)")
	return f
}

// schedule returns the launch's faults, and prints those that it drew.
func (f *faultFlags) schedule(config supervisor.Config) ([]fault.Fault, error) {
	faults, err := fault.ParseAll(f.specs)
	if err != nil {
		return nil, err
	}
	switch seeded := f.command.Changed("seed"); {
	case config.Recorder == engine.RecordSDK && (f.chaos || slices.ContainsFunc(faults, fault.Fault.Crashes)):
		return nil, errors.New("--recorder sdk does not write ahead, so a run with kill, restart or --chaos could not be proved")
	case f.chaos && len(faults) > 0:
		return nil, errors.New("--chaos draws all faults; to add your own, give the --fault flags that it prints in its place")
	case seeded && !f.chaos:
		return nil, errors.New("--seed has no effect without --chaos")
	case f.chaos && !seeded:
		f.seed = fault.FirstEarlySeed + rand.Int64N(9_000_000)
	}
	if f.chaos {
		span := fault.ChaosSpan
		if config.Duration > 0 {
			span = config.Duration * 3 / 4
		}
		faults = fault.Draw(uint64(f.seed), config.Workers, config.Layout.Quorum, span)
		fmt.Fprintf(os.Stderr, "Chaos from --seed %d:%s\n", f.seed, asFlags(faults))
	}
	return fault.Schedule(faults, config.Workers, config.Layout.ComponentNames())
}

func asFlags(faults []fault.Fault) (flags string) {
	for _, f := range faults {
		flags += " --fault " + shellWord(f.String())
	}
	return flags
}
