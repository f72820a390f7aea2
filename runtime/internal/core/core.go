// Package core runs a worker's tasks: their queues, groupings, trees, replays and
// positions. It opens no socket and no file, and knows other workers only as a
// [Peer]. Package engine wires it to the world, and package runtime is its public face.
//
// Two duties make the spans proof. A task records a span and puts its effect into
// its batch in one step, under the lock of its slot; a commit numbers the spans and
// only then releases the effects. And a span reaches the operating system before
// its effect leaves the process: a Peer flushes before it writes, and a spout's task
// before the spout hears an outcome or commits.
//
// Locks are taken in this order, and none is held while waiting for credit, for
// room under max_pending, or for a task's own code:
//
//	positions.committing, which alone is held while a spout commits
//	the Host's
//	Core.arrivals
//	slot.mu: one, or else all of them by ascending task id
//	the queues', the peers' and the recorder's, each once for a batch
package core

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/tracing"
)

// Host is the worker round a Core.
type Host interface {
	// Abort ends the run.
	Abort(cause string)
	// Calm says whether all workers were in touch in the stretch that began and ended so long ago, if that is known yet.
	Calm(began, ended time.Duration) (calm, known bool)
	// Confirmed reports whether every copy that a Peer took is accounted for.
	Confirmed() bool
	// AckMarkReached must not wait. See [Core.SetAckMark].
	AckMarkReached()

	LoadCheckpoint(task int) (id string, err error)
	SaveCheckpoint(task int, id string) error
	Store(task int) keyed.Store
	// Marks returns where to note how far keyed state has come in a partition of a task's spout.
	Marks(task int, partition string) Marks
	// BeginReading notes that keyed state may be ahead of a source's position, until caughtUp is called.
	BeginReading() (caughtUp func(), err error)
	// Agree returns the first value that was proposed under a task and a name.
	Agree(task int, name, proposal string) (string, error)
	ChildLog(task int) (path string)
	OwnSpans(component string) OwnSpans
}

// Marks keep keyed state from going on at an offset where it did not leave off.
type Marks interface {
	// Resume is told whether the offset is one that somebody committed.
	Resume(offset int64, committed bool) error
	// Reach comes before a commit, and Pass after it has succeeded.
	Reach(offset int64) error
	Pass(offset int64) error
}

// OwnSpans records the spans that a task's code starts itself.
type OwnSpans interface {
	trace.TracerProvider
	Context() context.Context
	Under(ctx context.Context, span trace.SpanContext) context.Context
}

// Peer is the way to another worker. Its methods neither wait nor keep their slices.
type Peer interface {
	// Send takes copies for one task. It returns that task's window and the load on it.
	Send(copies []cargo.Copy) (*credit.Window, int64)
	Answer(answers []acker.Answer)
}

// Config is what a Core is made from.
type Config struct {
	Worker, Run  string
	RecordValues bool
	Recorder     *tracing.Recorder
	Log          zerolog.Logger
	Host         Host
	Parts        Parts
	// Pace, if set, is called before each call of a spout's Next, and may wait.
	Pace func()
}

// Core is one worker's tasks. It has none before [Core.Adopt].
type Core struct {
	config   Config
	layout   *layout.Layout
	makers   map[string]func() Code
	recorder *tracing.Recorder
	host     Host

	// arrivals is read-locked while copies from a peer are queued.
	arrivals sync.RWMutex
	slots    []*slot // by task id
	// These change only under lockAll, so one slot's lock or arrivals holds them still.
	peers             atomic.Pointer[[]Peer] // by task id; nil for a task of this process
	frozen, suspended bool
	resumed           chan struct{} // nil unless frozen or suspended; closed when neither
	draining, stopped bool
	callsTimed        int64

	tasks          sync.WaitGroup // the goroutines of all tasks, past and present
	taskErrors     atomic.Int64
	acked, ackMark atomic.Int64
	pause          fault.Gate
	killed         atomic.Bool
	crash          crashNotice
	runEnded       atomic.Bool
}

// New returns a Core for a plan.
func New(plan *Plan, config Config) *Core {
	w := &Core{
		config: config, layout: plan.layout, makers: plan.makers, recorder: config.Recorder, host: config.Host,
		slots: make([]*slot, plan.layout.TaskCount()+1),
	}
	for id := range w.slots {
		w.slots[id] = &slot{core: w, id: id, component: w.layout.ComponentOf(id)}
	}
	return w
}

// Wait returns once the code of all tasks has, after [Core.Stop].
func (w *Core) Wait() { w.tasks.Wait() }
