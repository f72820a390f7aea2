package runtime

import (
	"context"
	"net"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/tracing"
)

// Opener is a spout or a bolt that needs to know its task.
type Opener interface {
	// Open is called before any other method. An error or a panic aborts the run.
	Open(task *Task) error
}

// Task is one running instance of a component.
type Task core.Task

// ID returns the task's id. Ids run from 1 through the components, in byte
// order of their names.
func (t *Task) ID() int { return (*core.Task)(t).ID() }

// Component returns the name of the task's component.
func (t *Task) Component() string { return (*core.Task)(t).Component() }

// Index returns the task's position within its component, from 0.
func (t *Task) Index() int { return (*core.Task)(t).Index() }

// Parallelism returns how many tasks the component has.
func (t *Task) Parallelism() int { return (*core.Task)(t).Parallelism() }

// Timeout returns the [Topology.Timeout].
func (t *Task) Timeout() time.Duration { return (*core.Task)(t).Layout().Timeout }

// Tick returns the component's [BoltSpec.Tick].
func (t *Task) Tick() time.Duration { return (*core.Task)(t).Layout().ComponentOf(t.ID()).Tick }

// Topology describes the whole topology as the spans do: its limits, and each component's
// tasks, streams and inputs. The caller must not change it.
func (t *Task) Topology() tracing.Topology { return (*core.Task)(t).Layout().Describe() }

// Collector returns what a bolt's Execute is given, so that Open can have it. It is nil for a spout.
func (t *Task) Collector() *Collector {
	out, _ := (*core.Task)(t).Collectors()
	return (*Collector)(out)
}

// SpoutCollector returns what a spout's Next is given. It is nil for a bolt.
func (t *Task) SpoutCollector() *SpoutCollector {
	_, out := (*core.Task)(t).Collectors()
	return (*SpoutCollector)(out)
}

// DirectTasks returns, in ascending order, the tasks that subscribe to one of
// this component's streams with the [Direct] grouping.
func (t *Task) DirectTasks(stream string) []int { return (*core.Task)(t).DirectTasks(stream) }

// Context ends when the task stops, moves to another worker or is restarted.
func (t *Task) Context() context.Context { return (*core.Task)(t).Context() }

// Logger returns the worker's log, with the worker, component and task filled
// in. A line has been written out when its call returns.
func (t *Task) Logger() *zerolog.Logger { return (*core.Task)(t).Logger() }

// LogFile returns a path in the run's folder for output that is to stay out of the worker's
// log. It is the same in each of the task's lives, and the runtime does not write to it.
func (t *Task) LogFile() string { return (*core.Task)(t).ChildLog() }

// TracerProvider records the task's own spans beside the run's, with the
// component as their service. They are no part of the proof. The span in
// [Tuple.Context] leads to the same provider.
func (t *Task) TracerProvider() trace.TracerProvider { return (*core.Task)(t).TracerProvider() }

// Checkpoint tells a [SpoutSpec.Durable] spout where to resume. It returns the
// id of a message that, like all that the task emitted before it, was acked
// earlier in the run, on any worker. It is empty if there is none.
func (t *Task) Checkpoint() string { return (*core.Task)(t).Checkpoint() }

// SaveCheckpoint is for a [Committer] whose source stores no positions. The runtime
// itself keeps the checkpoint only of messages without a [Partition]. An error ends the run.
func (t *Task) SaveCheckpoint(id string) error { return (*core.Task)(t).SaveCheckpoint(id) }

// Await says, in the log and in a stalled run's progress line, what the task waits for
// outside the run, as in "the broker at 10.0.0.7:9092". An empty text ends that.
func (t *Task) Await(what string) { (*core.Task)(t).Await(what) }

// Agree returns the first value that any task of this component proposed under name in
// this run, or "" if none has. An empty proposal only looks. The values are kept in
// the run's folder, like checkpoints, so name must be fit for a file.
func (t *Task) Agree(name, proposal string) (string, error) {
	return (*core.Task)(t).Agree(name, proposal)
}

// Report records, from any goroutine, an error that the task outlives, whatever [Topology.OnError] says.
func (t *Task) Report(err error) { (*core.Task)(t).Report(err) }

// Abort ends the run, from any goroutine, for an error that waiting would not cure.
// It does nothing once the task has stopped.
func (t *Task) Abort(err error) {
	if t.Context().Err() == nil {
		(*core.Task)(t).Abort(err)
	}
}

// RunEnded tells Close whether the run is over. If not, the task goes on elsewhere.
func (t *Task) RunEnded() bool { return (*core.Task)(t).RunEnded() }

// FlushSpans writes out the spans of this task so far, and of all that led to them. A bolt calls it before
// an effect outside the run, so that after a crash the account has the input behind that effect.
func (t *Task) FlushSpans() { (*core.Task)(t).FlushSpans() }

// Guard subjects a connection to the outside to a test's faults, which end no process: it
// is silent while the worker is paused, and fails once that is killed. Outside a test it changes nothing.
func (t *Task) Guard(conn net.Conn) net.Conn { return guarded{conn, (*core.Task)(t)} }

// AfterKill has release called in a goroutine of its own if a test kills the worker, until
// stop is called. It is for goroutines that a real crash would end, since no Close follows.
func (t *Task) AfterKill(release func()) (stop func()) { return (*core.Task)(t).AfterKill(release) }
