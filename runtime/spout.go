package runtime

import (
	"context"

	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/runtime/internal/core"
)

var (
	// ErrExhausted is what a spout's Next returns when its source has run out.
	ErrExhausted = core.ErrExhausted
	// ErrStopped is what an emit returns when the tuple is no longer wanted: the
	// run is ending, the task has moved or restarted, or the runtime has already
	// failed every anchor. Returning it from Next or Execute is no error.
	ErrStopped = core.ErrStopped
)

// Spout is a source of tuples. It may also be an [Opener], an [AckListener], a
// [Committer] and an [io.Closer]. The runtime calls one spout's methods one at a
// time, but for Commit and what [SpoutSpec.ConcurrentAcks] says.
type Spout interface {
	// Next emits any number of tuples. It may block until ctx ends, which is when
	// the run is asked to drain or the task stops. It returns [ErrExhausted] once
	// it has no more; any other error aborts the run.
	//
	// Without [SpoutSpec.ConcurrentAcks], an [AckListener] hears nothing while it
	// is in Next, so it should return soon, even with nothing to emit. It is then
	// asked again within 64 ms.
	Next(ctx context.Context, out *SpoutCollector) error
}

// AckListener is a spout that wants to hear what became of its messages.
type AckListener interface {
	// Ack reports that the message's whole tree was acked, or that of its dead letter.
	Ack(id string)
	// Fail reports that the runtime will not send the message again: it was
	// given up or, under [SpoutSpec.OwnReplay], an attempt did not succeed.
	// Next is called again afterwards, even if the spout was exhausted.
	Fail(id string)
}

// SpoutCollector takes a spout's tuples. It may be kept, and used from any
// goroutine. An emit waits while the task has [Topology.MaxPending] messages in
// flight, and while a receiver is far behind.
type SpoutCollector core.SpoutCollector

// Message is a spout's tuple, for [SpoutCollector.Send].
type Message struct {
	// ID names the message in acks and replays. Without one it is untracked.
	ID     string
	Stream string
	Values []any
	// Task is the receiver on a stream that has [Direct] subscribers.
	Task int
	// Origin is the span that the message came with, as from a traceparent header.
	// Every attempt starts a trace of its own, and links to Origin.
	Origin trace.SpanContext
	// Partition and Offset say which record the message is, if Partition is not nil.
	Partition *Partition
	Offset    int64

	_ struct{}
}

// Emit sends values on the default stream. An empty id makes them untracked.
func (c *SpoutCollector) Emit(id string, values ...any) error {
	return c.EmitOn(DefaultStream, id, values...)
}

// EmitOn is [SpoutCollector.Emit] on a named stream. Unlike [SpoutCollector.Send] it allocates nothing of its own.
func (c *SpoutCollector) EmitOn(stream, id string, values ...any) error {
	return (*core.SpoutCollector)(c).Emit(id, core.Output{Stream: stream, Values: values}, nil)
}

// Send emits m and returns the tasks that it goes to.
func (c *SpoutCollector) Send(m Message) (tasks []int, err error) {
	from := core.Source{Partition: (*core.Partition)(m.Partition), Offset: m.Offset}
	if m.Origin.IsValid() {
		from.Origin = new(m.Origin)
	}
	output := core.Output{Stream: m.Stream, Values: m.Values, Task: m.Task}
	err = (*core.SpoutCollector)(c).EmitFrom(from, m.ID, output, &tasks)
	return tasks, err
}

// GiveUp records that a spout with [SpoutSpec.OwnReplay] will not replay a
// message of whose failure it has heard: the latest, if several have this id. It
// does nothing for any other message.
func (c *SpoutCollector) GiveUp(id, reason string) {
	(*core.SpoutCollector)(c).GiveUp(id, reason)
}
