package runtime

import "github.com/stormproof/stormproof/runtime/internal/engine"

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
type Collector engine.Collector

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
	anchors := [...]*engine.Tuple{(*engine.Tuple)(anchor)}
	return (*engine.Collector)(c).Emit(anchors[:], engine.Output{Values: values}, nil)
}

// Send emits o and returns the tasks that it goes to.
func (c *Collector) Send(o Output) (tasks []int, err error) {
	anchors := make([]*engine.Tuple, len(o.Anchors))
	for i, anchor := range o.Anchors {
		anchors[i] = (*engine.Tuple)(anchor)
	}
	err = (*engine.Collector)(c).Emit(anchors, engine.Output{Stream: o.Stream, Values: o.Values, Task: o.Task}, &tasks)
	return tasks, err
}

// Ack says that the bolt has finished with in.
func (c *Collector) Ack(in *Tuple) { (*engine.Collector)(c).Ack((*engine.Tuple)(in)) }

// Reject is [Collector.Ack] for an input that the bolt sets aside on purpose. Its
// messages are not replayed, and count as rejected, neither done nor lost.
func (c *Collector) Reject(in *Tuple, reason string) {
	(*engine.Collector)(c).Reject((*engine.Tuple)(in), reason)
}

// ExtendTimeout gives every tree that in belongs to the whole timeout again, from
// now. A bolt that holds a tuple for long calls it before each timeout is up.
func (c *Collector) ExtendTimeout(in *Tuple) {
	(*engine.Collector)(c).ExtendTimeout((*engine.Tuple)(in))
}

// Fail fails every tree that in belongs to, so that their roots are replayed.
func (c *Collector) Fail(in *Tuple, reason string) {
	(*engine.Collector)(c).Fail((*engine.Tuple)(in), reason)
}
