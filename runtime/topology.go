package runtime

import "time"

// DefaultStream is the stream meant wherever a stream's name is left empty.
const DefaultStream = "default"

// Topology describes spouts, bolts and the streams between them. Make one with
// [NewTopology]; every worker of a run must be given the same.
type Topology struct {
	Name string
	// Timeout is how long a tuple tree may take before its root is replayed.
	// 0 is no limit.
	Timeout time.Duration
	// MaxPending is the most messages that one spout task has in flight.
	// 0 is no limit.
	MaxPending int
	// MaxAttempts is how often a message may fail or time out before it is
	// given up. Attempts lost to an outage are not counted. 0 is no limit.
	MaxAttempts int
	// OnError says what follows a task's panic, or an error from a bolt.
	OnError OnError
	// Quorum is how many workers must see each other for tasks to run.
	// 0 is none.
	Quorum int
	// RecordValues puts each tuple's values in its emit span.
	RecordValues bool

	spouts []SpoutSpec
	bolts  []BoltSpec
}

// NewTopology returns an empty topology with a timeout of 30 seconds, 1,000
// pending messages, 10 attempts and [FailTuple].
func NewTopology(name string) *Topology {
	return &Topology{Name: name, Timeout: 30 * time.Second, MaxPending: 1000, MaxAttempts: 10, OnError: FailTuple}
}

// AddSpout adds a spout. [Topology.Compile] checks it.
func (t *Topology) AddSpout(spec SpoutSpec) { t.spouts = append(t.spouts, spec) }

// AddBolt adds a bolt. [Topology.Compile] checks it.
func (t *Topology) AddBolt(spec BoltSpec) { t.bolts = append(t.bolts, spec) }

// OnError is a topology's answer to a task that goes wrong.
type OnError string

const (
	// FailTuple fails the tuple in hand, unless it was answered, and goes on.
	FailTuple OnError = "fail"
	// RestartTask also fails the tuples that the task holds, and replaces its
	// spout or bolt with a new one.
	RestartTask OnError = "restart"
	// StopRun aborts the run on every worker.
	StopRun OnError = "stop"
)

// SpoutSpec describes a spout component.
type SpoutSpec struct {
	Name string
	// New makes the spout of one task, each time that task starts.
	New func() Spout
	// Parallelism is the number of tasks. 0 is 1.
	Parallelism int
	// Fields declares the default stream, and Streams any others.
	Fields  []string
	Streams map[string][]string
	// UniqueIDs promises that one id is one message, among all of the component's
	// tasks and throughout the run. A replay may then come from another task, or
	// with other values, and still be proved to make a failure good.
	UniqueIDs bool
	// Durable promises that, whenever a task starts, the spout emits every
	// message after [Task.Checkpoint] again under the same id, or else
	// that its source sends again whatever was not acked. It implies UniqueIDs.
	Durable bool
	// OwnReplay leaves replays to the spout, as Storm does: the runtime reports
	// each failed attempt to [AckListener.Fail] and sends nothing again.
	OwnReplay bool
	// ConcurrentAcks has an [AckListener] hear outcomes on a goroutine of its own,
	// so that Next may block.
	ConcurrentAcks bool
	// DeadLetter names the stream on which a message is sent, with its id and values,
	// once it has used up [Topology.MaxAttempts] or its spout gives it up. When that tree
	// is acked the message is rejected, and not lost. Unless declared, the stream has the others' fields.
	DeadLetter string
	// Reads, if set, names a source that only one spout can read, such as a consumer
	// group's share of a topic. Two spouts that name the same are refused.
	Reads string

	_ struct{} // fields must be named, so that more can be added
}

// BoltSpec describes a bolt component.
type BoltSpec struct {
	Name string
	// New makes the bolt of one task, each time that task starts.
	New func() Bolt
	// Parallelism is the number of tasks. 0 is 1.
	Parallelism int
	// Fields declares the default stream, and Streams any others.
	Fields  []string
	Streams map[string][]string
	Inputs  []Input
	// Tick is the period at which each task is handed a tick tuple. 0 is never.
	Tick time.Duration
	// KeyedState gives each task a [State] that outlives its worker, and takes each tuple once. What
	// one call of Execute changes, emits and acks is stored as one, and only then sent on. It is all undone
	// if the call fails a tuple or ends with an error. docs/state.md has the rules.
	KeyedState bool
	// Stateful says that the bolt keeps state of its own in memory. The run then fails if a task
	// moves or restarts with work done, or handles a message twice.
	Stateful bool

	_ struct{}
}

// Input subscribes a bolt to a stream. Each subscription gets the whole stream.
type Input struct {
	From   string
	Stream string
	// Grouping shares the stream among the bolt's tasks. Empty is [Shuffle].
	Grouping Grouping
	// Fields is the key of a [Fields] or [PartialKey] grouping.
	Fields []string
	// Choose is the function of a [Custom] grouping. It returns any of tasks,
	// which are the bolt's task ids in ascending order. Several tasks may call
	// it at once. It must not block, call the runtime, or change its arguments.
	Choose func(values []any, tasks []int) []int

	_ struct{}
}

// Grouping decides which of a bolt's tasks get a tuple.
type Grouping string

// The groupings.
const (
	Shuffle        Grouping = "shuffle"          // each task in turn
	Fields         Grouping = "fields"           // one task for each key, the one that Storm picks
	All            Grouping = "all"              // every task
	Global         Grouping = "global"           // the lowest task
	None           Grouping = "none"             // any task, at random
	Direct         Grouping = "direct"           // the task that the sender names
	LocalOrShuffle Grouping = "local_or_shuffle" // Shuffle, within the sender's worker if it has a task
	PartialKey     Grouping = "partial_key"      // the less used of two tasks for each key
	Custom         Grouping = "custom"           // the tasks that Input.Choose returns
)
