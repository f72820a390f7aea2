package runtime

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/tracing"
)

// ErrAborted is in the error of [Worker.Wait] when the run ended with work in flight.
var ErrAborted = errors.New("the run was aborted")

// Config says how to start a worker. The zero Config founds a new run on loopback.
type Config struct {
	// Name is the worker's name in logs and reports. The default is "w" and the
	// operating system's process id.
	Name string
	// Bind is the HOST:PORT for gossip. The default is a free port of 127.0.0.1.
	Bind string
	// Advertise is the HOST or HOST:PORT at which other workers reach Bind, if
	// that differs.
	Advertise string
	// TuplePort is the port for tuples, on the host of Bind. The default is any free one.
	TuplePort int
	// Join lists addresses of workers whose run this one joins.
	Join []string
	// Run is the run's id. The default is that of the workers joined, or a new one.
	Run string
	// Out is the folder for journals, logs and checkpoints, which the workers of
	// one run may share. The default is runs/<run id>.
	Out string
	// StateFrom is the folder of an earlier run, whose keyed state this one goes on from.
	StateFrom string
	// StateAsIs accepts keyed state that lacks records which its source has passed, or that an earlier run left in doubt.
	StateAsIs bool
	// Key is a secret of at least 16 characters that all workers share. It encrypts
	// and authenticates their gossip and their tuples. The default is the
	// environment variable STORMPROOF_KEY.
	Key string
	// Insecure allows a Bind beyond loopback without a key.
	Insecure bool
	// MinWorkers holds the first assignment back until so many workers are there.
	MinWorkers int
	// OTLP is the URL of a Collector or Jaeger that gets the spans too. The default
	// comes from the OTEL_EXPORTER_OTLP_* variables. The endpoint is named on standard
	// error. OTEL_SDK_DISABLED=true or OTEL_TRACES_EXPORTER=none stops the sending.
	OTLP string
	// Compress is "zstd" to compress the journal. The default is "none".
	Compress string
	// RotateBytes, if above 0, is the size at which the journal goes on in a new
	// file. All files are kept.
	RotateBytes int64

	_ struct{}
}

// Worker is one member of a run. A worker that cannot write its journal or its
// log ends the process, rather than ack tuples that leave no evidence.
type Worker engine.Worker

// Start starts a worker, and returns once it is a member of its run. ctx can cut
// the joining short, and has no effect afterwards.
func Start(ctx context.Context, plan *Plan, config Config) (*Worker, error) {
	endpoint, err := ship.Configure(config.OTLP, os.Stderr)
	if err != nil {
		return nil, err
	}
	var key secret.Key
	if config.Key != "" {
		key, err = secret.Parse("Config.Key", []byte(config.Key))
	} else {
		key, err = secret.Load("")
	}
	if err != nil {
		return nil, err
	}
	w, err := engine.Start(ctx, (*core.Plan)(plan), engine.Config{OTLP: endpoint, Settings: engine.Settings{
		Name: config.Name, Bind: config.Bind, Advertise: config.Advertise, LinkPort: config.TuplePort, Join: config.Join,
		Run: config.Run, Out: rundir.Dir(config.Out), StateFrom: rundir.Dir(config.StateFrom), MinWorkers: config.MinWorkers,
		Key: key, Insecure: config.Insecure, StateAsIs: config.StateAsIs,
		Storage: tracing.Storage{Compress: config.Compress, RotateBytes: config.RotateBytes},
	}})
	return (*Worker)(w), err
}

// Addr returns the address for other workers' [Config.Join].
func (w *Worker) Addr() string { return (*engine.Worker)(w).Addr() }

// Dir returns the folder that the worker writes.
func (w *Worker) Dir() string { return string((*engine.Worker)(w).Dir()) }

// Drain asks all workers to emit no new messages, and to end the run once
// nothing is in flight. If that takes over a minute and over twice the timeout,
// the run is aborted.
func (w *Worker) Drain() { (*engine.Worker)(w).Drain() }

// Leave asks the other workers to take this one's tasks, and then stops it. The
// last worker to leave drains the run.
func (w *Worker) Leave() { (*engine.Worker)(w).Leave() }

// Abort ends the run on all workers at once.
func (w *Worker) Abort(cause string) {
	inner := (*engine.Worker)(w)
	inner.Abort(inner.Name() + " was told to abort: " + cause)
}

// Wait returns once the worker has stopped and its files are complete. It
// returns an error if the run was aborted, or if spans did not reach [Config.OTLP].
func (w *Worker) Wait() error {
	outcome := (*engine.Worker)(w).Wait()
	if outcome.Reason == tracing.Aborted {
		return errors.Join(fmt.Errorf("%w: %s", ErrAborted, outcome.Cause), outcome.Unshipped)
	}
	return outcome.Unshipped
}
