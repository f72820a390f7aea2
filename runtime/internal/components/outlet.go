package components

import "github.com/stormproof/stormproof/runtime"

// outlet is where a built-in emits: its stream and, in turn, that stream's direct subscribers.
type outlet struct {
	stream string
	direct []int
	turn   int
	// plain says that a collector's Emit will do. Components test it themselves,
	// since values that might reach Send are put on the heap.
	plain bool
}

// Open is also the Open of the bolts that embed an outlet.
func (o *outlet) Open(task *runtime.Task) error {
	o.direct = task.DirectTasks(o.stream)
	o.plain = o.stream == runtime.DefaultStream && len(o.direct) == 0
	if len(o.direct) > 0 {
		o.turn = task.Index() % len(o.direct)
	}
	return nil
}

func (o *outlet) nextDirect() int {
	if len(o.direct) == 0 {
		return 0
	}
	task := o.direct[o.turn]
	o.turn = (o.turn + 1) % len(o.direct)
	return task
}

func (o *outlet) send(out *runtime.Collector, anchors []*runtime.Tuple, values ...any) error {
	_, err := out.Send(runtime.Output{Anchors: anchors, Stream: o.stream, Values: values, Task: o.nextDirect()})
	return err
}
