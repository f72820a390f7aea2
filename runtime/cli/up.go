package cli

import (
	"fmt"
	"os"

	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/launcher"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/tracing"
)

const aboutUp = `Starts worker processes on loopback, waits for the run to end, and verifies it.
The first Ctrl-C drains the run, and the second aborts it.

Exit status: 0 pass, 1 fail, 2 wrong call, 3 inconclusive, as an aborted run is.`

func (p *program) up(args []string) (status int, err error) {
	var config launcher.Config
	c := p.newCommand("up", aboutUp)
	c.IntVar(&config.Workers, "workers", 0, "how many workers to start (default: the file's)")
	c.DurationVar(&config.Duration, "duration", 0, "drain the run after this long, such as 30s")
	verdict := addVerdictFlags(c)
	faults := addFaultFlags(c)
	c.addCommonFlags()
	if config.Path, err = c.parse(args); err != nil {
		return 0, err
	}
	if config.Storage, err = c.storage(); err != nil {
		return 0, err
	}
	if err := verdict.check(); err != nil {
		return 0, err
	}
	file, err := c.load(config.Path)
	if err != nil {
		return 0, err
	}
	if err := verdict.join(file); err != nil {
		return 0, err
	}
	if config.Workers, err = c.workerCount(file, config.Workers); err != nil {
		return 0, err
	}
	config.Source, config.Layout = file.Source, (*engine.Plan)(file.Plan).Layout()
	config.RecordValues = file.Expect.NeedValues()
	config.Out, config.Recorder, config.DrainTime = rundir.Dir(c.out), c.recorder, c.drainTime
	if config.OTLP, err = c.endpoint(); err != nil {
		return 0, err
	}
	if config.Key, err = secret.Load(c.keyFile); err != nil {
		return 0, err
	}
	bug, err := c.plantedBug(config.Layout, config.Workers)
	if err != nil {
		return 0, err
	}
	if config.Faults, err = faults.schedule(config); err != nil {
		return 0, err
	}
	if bug != nil {
		config.Bug = bug.Name
		fmt.Fprintf(os.Stderr, "Planted in the engine: %s: %s\n", bug.Name, bug.What)
	}

	result, err := launcher.Launch(config)
	defer shipLast(config.OTLP, result.Shipments)()
	if err != nil {
		return 0, err
	}
	if verdict.wanted() {
		status = verdict.verify(result.Dir)
	}
	if status == 0 && result.Reason == tracing.Aborted {
		status = exitAborted
	}
	return status, nil
}
