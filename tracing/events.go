package tracing

import "go.opentelemetry.io/otel/trace"

// Span identifies a recorded span, so that later events can refer to it, in
// this process or in another. The zero Span is no span.
type Span struct {
	Trace [16]byte
	// ID is the span id, read as a big-endian number.
	ID uint64
	// End is the time of the event, in nanoseconds since 1970 on its
	// recorder's clock.
	End int64
}

// Process says who is recording.
type Process struct {
	// Run names one life of a topology.
	Run string
	// ID is new for each start of a worker.
	ID string
	// Worker is the name that people know the process by.
	Worker string
	// Joined is the ID of the member through which this one joined, if any.
	Joined string
	// Peers are the IDs of the run's other processes whose spans already exist. A
	// journal can be missed only if another names it. See also [Recorder.Meet].
	Peers    []string
	Topology Topology
	// Lacks lists what the engine cannot record. The verdict says so.
	Lacks []Lack

	_ struct{}
}

// Lack is a part of the contract that an engine does not record.
type Lack string

// The parts that an engine may lack.
const (
	LacksReceipts Lack = "receipts" // acks are held against a settle by the clocks
	LacksDrops    Lack = "drops"    // a copy without a transfer is only a warning
	LacksRouting  Lack = "routing"  // an assignment lists only its own process
	LacksTimers   Lack = "timers"   // the age of a root that timed out is not checked
)

// Emit is a task's emit of one tuple.
type Emit struct {
	Task    int
	Stream  string
	Targets []int
	// Digest is any 64-bit hash of the values.
	Digest uint64
	// Anchors are the distinct transfers that a bolt anchored the tuple to.
	Anchors []Span
	// MessageID makes a spout's emit a root. Empty is untracked.
	MessageID string
	// Attempt counts a message's roots from 1. 0 leaves it out.
	Attempt int
	// From and Offset say which record of a source a root is, unless From is nil.
	From   *Reader
	Offset int64
	// Previous is the root of the attempt before, if any.
	Previous Span
	// Origin is the span that a spout's message came with, if any. The emit links
	// to it, unless it has Anchors.
	Origin trace.SpanContext
	// Values is the values as a JSON array. Empty leaves them out.
	Values []byte

	_ struct{}
}

// Transfer is the handing of one copy to a bolt.
type Transfer struct {
	Emit Span
	// Source is the task that emitted the copy, and Task the one that gets it.
	Source, Task int
	// Local is true when this process recorded Emit.
	Local bool
	// Digest is the hash of the values received.
	Digest uint64
	// Key is UTF-8 text that is equal exactly when the grouping key's values
	// are. It is empty unless the grouping is fields or partial_key. It is recorded
	// as it is, so give "#" and a hash of 96 bits or more unless values are recorded.
	Key []byte

	_ struct{}
}

// Outcome is how a root settled.
type Outcome string

// The outcomes.
const (
	Acked     Outcome = "acked"
	Failed    Outcome = "failed"
	TimedOut  Outcome = "timed_out"
	Abandoned Outcome = "abandoned"
)

// DropReason is why a copy was given up.
type DropReason string

// The reasons for a drop.
const (
	DropMoved   DropReason = "moved"   // its host no longer has the task
	DropLink    DropReason = "link"    // the link to its host broke
	DropStopped DropReason = "stopped" // the process left or was aborted
)

// StopReason is why a process stopped.
type StopReason string

// The reasons for a stop.
const (
	Finished StopReason = "finished" // every source ran out and nothing was in flight
	Drained  StopReason = "drained"  // asked to end, and nothing was in flight
	Aborted  StopReason = "aborted"  // ended with work in flight
	Left     StopReason = "left"     // the run goes on without this process
)
