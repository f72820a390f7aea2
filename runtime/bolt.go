package runtime

import "github.com/stormproof/stormproof/runtime/internal/core"

// Bolt processes tuples. It may also be an [Opener] and an [io.Closer]. The
// runtime calls one bolt's methods one at a time.
type Bolt interface {
	// Execute handles one tuple. The bolt must ack or fail it exactly once, now
	// or later, after every emit that is anchored to it. An error is treated
	// like a panic: see [Topology.OnError].
	Execute(in *Tuple, out *Collector) error
}

// BoltFunc makes a function a [Bolt].
type BoltFunc func(in *Tuple, out *Collector) error

// Execute calls f.
func (f BoltFunc) Execute(in *Tuple, out *Collector) error { return f(in, out) }

// Collector takes a bolt's tuples and answers. It may be kept, and used from any
// goroutine. An emit waits while a receiver is far behind.
//
// A second answer, or an emit anchored to an answered tuple, changes no tree. It
// is recorded, and the verifier blames the bolt.
type Collector core.Collector

// Output is a bolt's tuple, for [Collector.Send].
type Output struct {
	// Anchors are the inputs whose trees the tuple joins.
	Anchors []*Tuple
	Stream  string
	Values  []any
	// Task is the receiver on a stream that has [Direct] subscribers.
	Task int

	_ struct{}
}

// Emit sends values on the default stream, in anchor's trees. With a nil anchor
// the tuple is in no tree, and nothing replays it if it is lost.
func (c *Collector) Emit(anchor *Tuple, values ...any) error {
	return c.EmitOn(DefaultStream, anchor, values...)
}

// EmitOn is [Collector.Emit] on a named stream. Unlike [Collector.Send] it allocates nothing of its own.
func (c *Collector) EmitOn(stream string, anchor *Tuple, values ...any) error {
	return c.EmitDirect(0, stream, anchor, values...)
}

// EmitDirect is [Collector.EmitOn] that names the receiver, as [Output.Task] does.
func (c *Collector) EmitDirect(task int, stream string, anchor *Tuple, values ...any) error {
	anchors := [...]*core.Tuple{(*core.Tuple)(anchor)}
	return (*core.Collector)(c).Emit(anchors[:], core.Output{Stream: stream, Values: values, Task: task}, nil)
}

// Send emits o and returns the tasks that it goes to, or none under [BoltSpec.KeyedState], which chooses them later.
func (c *Collector) Send(o Output) (tasks []int, err error) {
	anchors := make([]*core.Tuple, len(o.Anchors))
	for i, anchor := range o.Anchors {
		anchors[i] = (*core.Tuple)(anchor)
	}
	err = (*core.Collector)(c).Emit(anchors, core.Output{Stream: o.Stream, Values: o.Values, Task: o.Task}, &tasks)
	return tasks, err
}

// Ack says that the bolt has finished with in.
func (c *Collector) Ack(in *Tuple) { (*core.Collector)(c).Ack((*core.Tuple)(in)) }

// Reject is [Collector.Ack] for an input that the bolt sets aside on purpose. Its
// messages are not replayed, and count as rejected, neither done nor lost.
func (c *Collector) Reject(in *Tuple, reason string) {
	(*core.Collector)(c).Reject((*core.Tuple)(in), reason)
}

// ExtendTimeout gives every tree that in belongs to the whole timeout again, from
// now. A bolt that holds a tuple for long calls it before each timeout is up.
func (c *Collector) ExtendTimeout(in *Tuple) {
	(*core.Collector)(c).ExtendTimeout((*core.Tuple)(in))
}

// Fail fails every tree that in belongs to, so that their roots are replayed.
func (c *Collector) Fail(in *Tuple, reason string) {
	(*core.Collector)(c).Fail((*core.Tuple)(in), reason)
}
