package components

import "github.com/stormproof/stormproof/runtime"

// outlet is where a built-in emits: its stream and, in turn, that stream's direct subscribers.
type outlet struct {
	stream string
	direct []int
	turn   int
}

// Open is also the Open of the bolts that embed an outlet.
func (o *outlet) Open(task *runtime.Task) error {
	o.direct = task.DirectTasks(o.stream)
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

func (o *outlet) emit(out *runtime.Collector, anchor *runtime.Tuple, values ...any) error {
	return out.EmitDirect(o.nextDirect(), o.stream, anchor, values...)
}
