package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
	"github.com/stormproof/stormproof/tracing"
)

const aboutUp = `Starts worker processes on loopback, and verifies the run as it goes.
The first Ctrl-C drains the run, and the second aborts it.

Exit status: 0 pass, 1 fail, 2 wrong call, 3 inconclusive, as an aborted run is.`

// launch is a whole run on this machine, as `up` and `search` have it.
type launch struct {
	*command
	config  supervisor.Config
	verdict *verdictFlags
	file    *topofile.File
}

func (p *program) newLaunch(name, about string) *launch {
	l := &launch{command: p.newCommand(name, about)}
	l.IntVar(&l.config.Workers, "workers", 0, "how many workers to start (default: the file's)")
	l.DurationVar(&l.config.Duration, "duration", 0, "drain the run after this long, such as 30s")
	l.verdict = addVerdictFlags(l.command)
	return l
}

// prepare finds every mistake that can be found before a run is spent on it.
func (l *launch) prepare(args []string) error {
	path, err := l.parse(args)
	if err != nil {
		return err
	}
	config := &l.config
	if err := cmp.Or(l.fill(&config.Settings), l.verdict.check()); err != nil {
		return err
	}
	if l.file, err = l.load(path); err != nil {
		return err
	}
	if err := l.verdict.join(l.file); err != nil {
		return err
	}
	if config.Workers, err = l.workerCount(l.file, config.Workers); err != nil {
		return err
	}
	config.Host = supervisor.Processes{Path: path, Source: l.file.Source, Bug: l.bug}
	config.Layout, config.RecordValues = (*core.Plan)(l.file.Plan).Layout(), l.file.Expect.NeedValues()
	if config.Key, err = secret.Load(l.keyFile); err != nil {
		return err
	}
	if config.Key == nil {
		config.Key = secret.Random() // loopback is open to every user of the machine
	}
	bug, err := l.plantedBug(config.Layout, config.Workers)
	if bug != nil && err == nil {
		fmt.Fprintf(os.Stderr, "Planted in the engine: %s: %s\n", bug.Name, bug.What)
	}
	return err
}

func (p *program) up(args []string) (status int, err error) {
	l := p.newLaunch("up", aboutUp)
	faults := addFaultFlags(l.command)
	watching := addWatchFlags(l)
	l.addCommonFlags()
	if err := l.prepare(args); err != nil {
		return 0, err
	}
	if err := watching.apply(); err != nil {
		return 0, err
	}
	config, screen := l.config, supervisor.NewScreen()
	defer screen.Close()
	config.Screen, config.Host = screen, config.Host.(supervisor.Processes).On(screen)
	if config.OTLP, err = l.endpoint(screen); err != nil {
		return 0, err
	}
	if config.Faults, err = faults.schedule(config); err != nil {
		return 0, err
	}
	warnOfOldRows(l.file.Expect.Claims())
	var stopCatching func()
	config.Signals, stopCatching = supervisor.Interrupts()
	var judge *verifier
	if l.verdict.wanted() {
		if judge, err = startVerifier(l.verdict.brief, screen); err != nil {
			return 0, err
		}
		defer judge.dismiss()
		config.Watcher = judge
	}
	result, err := supervisor.Run(config)
	defer shipLast(config.OTLP, result.Shipments)()
	defer stopCatching()
	if err != nil {
		return 0, err
	}
	if judge != nil {
		status = judge.verdict(config.Signals)
	}
	return statusOf(status, result), nil
}

// statusOf lets no aborted run exit with 0.
func statusOf(verdict int, result supervisor.Result) int {
	if verdict == 0 && result.Reason == tracing.Aborted {
		return exitAborted
	}
	return verdict
}
