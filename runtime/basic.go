package runtime

import "errors"

// BasicFunc makes a [Bolt] of a function that need not think of anchors and acks,
// like Storm's basic bolt. Whatever it emits is anchored to in. When it returns,
// in is acked; or failed, with the error as the reason, if there is one. Such an
// error is an answer and no task error: [Topology.OnError] governs only panics.
type BasicFunc func(in *Tuple, out BasicCollector) error

// ErrRejected, in an error of a [BasicFunc], has the input rejected and not failed:
// see [Collector.Reject]. The whole error is the reason.
var ErrRejected = errors.New("rejected")

// Execute calls f, and answers in.
func (f BasicFunc) Execute(in *Tuple, out *Collector) error {
	switch err := f(in, BasicCollector{in: in, out: out}); {
	case err == nil:
		out.Ack(in)
	case errors.Is(err, ErrStopped) || in.IsTick(): // a tick cannot be failed
		return err
	case errors.Is(err, ErrRejected):
		out.Reject(in, err.Error())
	default:
		out.Fail(in, err.Error())
	}
	return nil
}

// BasicCollector takes the tuples of one call of a [BasicFunc], until it returns.
type BasicCollector struct {
	in  *Tuple
	out *Collector
}

// Emit sends values on the default stream.
func (c BasicCollector) Emit(values ...any) error { return c.out.Emit(c.in, values...) }

// EmitOn sends values on a named stream.
func (c BasicCollector) EmitOn(stream string, values ...any) error {
	return c.out.EmitOn(stream, c.in, values...)
}

// Send emits o, anchored to the input as well as to any of o's own anchors, and
// returns the tasks that it goes to.
func (c BasicCollector) Send(o Output) (tasks []int, err error) {
	o.Anchors = append([]*Tuple{c.in}, o.Anchors...)
	return c.out.Send(o)
}
