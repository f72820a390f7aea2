package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/memory"
	"github.com/stormproof/stormproof/internal/pagefile"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/launcher"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/tracing"
)

const aboutUp = `Starts worker processes on loopback, waits for the run to end, and verifies it.
The first Ctrl-C drains the run, and the second aborts it.

Exit status: 0 pass, 1 fail or aborted, 2 wrong call, 3 inconclusive.`

func (p *program) up(args []string) (status int, err error) {
	var config launcher.Config
	c := p.newCommand("up", aboutUp)
	c.IntVar(&config.Workers, "workers", 0, "how many workers to start (default: the file's)")
	c.DurationVar(&config.Duration, "duration", 0, "drain the run after this long, such as 30s")
	strict := c.Bool("strict", false, "fail on any warning")
	noVerify := c.Bool("no-verify", false, "run without verifying")
	faults := addFaultFlags(c)
	c.addCommonFlags()
	if config.Path, err = c.parse(args); err != nil {
		return 0, err
	}
	if config.Storage, err = c.storage(); err != nil {
		return 0, err
	}
	verifying := !*noVerify && c.recorder != engine.RecordNothing
	if *strict && !verifying {
		return 0, errors.New("--strict needs a verdict, and --no-verify or --recorder none gives none")
	}
	file, err := c.load(config.Path)
	if err != nil {
		return 0, err
	}
	if config.Workers, err = c.workerCount(file, config.Workers); err != nil {
		return 0, err
	}
	config.Source, config.Layout = file.Source, (*engine.Plan)(file.Plan).Layout()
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
	if err != nil {
		return 0, err
	}
	if verifying {
		if status, err = verify(result.Dir, assertions.Options{Strict: *strict, Expect: (*assertions.Expectations)(file.Expect)}); err != nil {
			return 0, err
		}
	}
	if result.Reason == tracing.Aborted {
		return exitAborted, nil
	}
	return status, nil
}

func verify(dir rundir.Dir, options assertions.Options) (status int, err error) {
	memory.KeepPeakLow()
	var clearBar func()
	options.Progress, clearBar = console.Progress(os.Stderr, []string{dir.Traces()})
	result, err := assertions.Verify([]string{dir.Traces()}, options)
	if clearBar(); err != nil {
		return 0, err
	}
	if err := pagefile.Save(dir.Report(), result.WriteHTML); err != nil {
		complain(err) // the verdict stands without it
	} else {
		fmt.Fprintln(os.Stderr, printable.Line("The report is "+dir.Report()))
	}
	fmt.Fprintln(os.Stderr)
	write := (*assertions.Result).WriteText
	if console.TakesColour(os.Stdout) {
		write = (*assertions.Result).WriteColouredText
	}
	return result.Verdict.ExitCode(), write(result, os.Stdout)
}
