package cli

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/internal/memory"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/progress"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
	"github.com/stormproof/stormproof/tracing"
)

const aboutRun = `Is one worker. Without --join it founds a run; with it, it joins that member's run.
SIGTERM or Ctrl-C makes it leave, and the last worker to leave drains the run.
A second Ctrl-C aborts the run.

Exit status: 0 the run ended or the worker left, 1 aborted, 2 it could not start.`

func (p *program) run(args []string) (status int, err error) {
	var config engine.Config
	c := p.newCommand("run", aboutRun)
	c.StringVar(&config.Name, "name", "", "the worker's `name` (default w<process id>)")
	c.StringVar(&config.Bind, "bind", "127.0.0.1:0", "the `HOST:PORT` for gossip; port 0 is any free one")
	c.StringVar(&config.Advertise, "advertise", "", "the `HOST[:PORT]` at which others reach --bind, if that differs")
	c.IntVar(&config.LinkPort, "tuple-port", 0, "the `port` for tuples, on the host of --bind (default: any free one)")
	c.StringArrayVar(&config.Join, "join", nil, "a member's `HOST:PORT`; may be repeated")
	c.DurationVar(&config.JoinTime, "join-timeout", engine.DefaultJoinTime, "how long to wait for an answer to --join")
	c.IntVar(&config.MinWorkers, "min-workers", 1, "wait for so many workers before the first assignment")
	c.StringVar(&config.Run, "run", "", "the run's `id` (default: the members', or a new one)")
	c.BoolVar(&config.Insecure, "insecure", false, "allow a --bind beyond loopback without a key")
	c.addCommonFlags()
	tethered := c.Bool(supervisor.TetherFlag, false, "")
	_ = c.MarkHidden(supervisor.TetherFlag) // it exists
	path, err := c.parse(args)
	if err != nil {
		return 0, err
	}
	for _, seed := range config.Join {
		_, port, _ := net.SplitHostPort(seed)
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return 0, fmt.Errorf("--join %q: want HOST:PORT", seed)
		}
	}
	if err := c.fill(&config.Settings); err != nil {
		return 0, err
	}

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	supervisor.SurviveBrokenPipe()
	if *tethered {
		return c.runTethered(signals)
	}
	file, err := c.load(path)
	if err != nil {
		return 0, err
	}
	if config.OTLP, err = c.endpoint(os.Stderr); err != nil {
		return 0, err
	}
	if config.Key, err = secret.Load(c.keyFile); err != nil {
		return 0, err
	}
	config.Crowded = func(warning string) { fmt.Fprintln(os.Stderr, printable.Line("Draining, as "+warning+".")) }
	w, err := c.start(file, config, signals)
	if err != nil {
		return 0, err
	}
	fmt.Fprintln(os.Stderr, printable.Line(fmt.Sprintf("Worker %s of run %s writes into %s. Others can --join %s",
		w.Process(), w.Run(), w.Dir(), w.Addr())))
	if config.MinWorkers > 1 {
		fmt.Fprintf(os.Stderr, "Tasks start once the run has %d workers.\n", config.MinWorkers)
	}
	abandonWhenOverdue(config.OTLP)
	showProgress(w)
	outcome := w.Wait()
	defer tellUnshipped(outcome.Unshipped)
	switch outcome.Reason {
	case tracing.Aborted:
		complain(fmt.Errorf("the run was aborted: %s", outcome.Cause))
	case tracing.Left:
		fmt.Fprintln(os.Stderr, "The worker left the run.")
	default:
		fmt.Fprintf(os.Stderr, "The run %s.\n", outcome.Reason)
	}
	return exitStatus(w), nil
}

// showProgress returns when the worker has stopped. It rewrites no line, since
// workers started by hand often share a terminal.
func showProgress(w *engine.Worker) {
	meter := progress.NewMeter(w.Dir(), time.Now())
	for looks, lines := time.Tick(progress.LookInterval), time.Tick(progress.LogInterval); ; {
		select {
		case now := <-looks:
			meter.Look(w.Status(), now)
		case now := <-lines:
			meter.Look(w.Status(), now)
			fmt.Fprintln(os.Stderr, printable.Line(meter.Line(w.Name())))
		case <-w.Done():
			return
		}
	}
}

// runTethered is a worker of `worker up`, which speaks for it and ships its spans.
func (c *command) runTethered(signals <-chan os.Signal) (int, error) {
	tether, briefing, err := supervisor.Attach(os.Stdin)
	if err != nil {
		return 0, err
	}
	file, err := c.interpret(briefing.Path, briefing.Source)
	if err != nil {
		return 0, err
	}
	c.bug = briefing.Bug
	config := engine.Config{Settings: briefing.Settings, Network: tether.Network()}
	w, err := c.start(file, config, signals)
	if err != nil {
		return 0, err
	}
	tether.Serve(w)
	return exitStatus(w), nil
}

func (c *command) start(file *topofile.File, config engine.Config, signals <-chan os.Signal) (*engine.Worker, error) {
	joining, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	plan := (*core.Plan)(file.Plan)
	if bug, err := c.plantedBug(plan.Layout(), 0); err != nil {
		return nil, err
	} else if bug != nil {
		config.Parts = bug.Parts(plan.Layout())
	}
	config.Variant, config.OwnsProgram = file.Variant, true
	memory.CollectSeldom()
	w, err := engine.Start(joining, plan, config)
	if err != nil {
		return nil, err
	}
	go func() {
		<-signals
		if !config.Launched { // a tethered worker leaves the talking to its launcher
			fmt.Fprintln(os.Stderr, "Leaving. Press Ctrl-C again to abort the run.")
		}
		w.Leave()
		for s := range signals {
			if s == syscall.SIGINT {
				w.Abort(w.Name() + " was interrupted a second time")
			}
		}
	}()
	return w, nil
}

func exitStatus(w *engine.Worker) int {
	if w.Wait().Reason == tracing.Aborted {
		return exitAborted
	}
	return 0
}
