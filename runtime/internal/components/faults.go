package components

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

// faults are the options of every built-in bolt that make it slow or wrong.
type faults struct {
	delay                                           time.Duration
	failEvery, ignoreEvery, panicEvery, rejectEvery int
}

// faulty adds those options to a bolt. One that uses none is left unwrapped.
func faulty(configure func(Config) func() runtime.Bolt) func(Config, *runtime.BoltSpec) {
	return func(c Config, spec *runtime.BoltSpec) {
		newBolt := configure(c)
		f := faults{
			delay:       c.With.At("delay").Duration(0),
			failEvery:   c.With.At("fail_every").Count(0, 0),
			ignoreEvery: c.With.At("ignore_every").Count(0, 0),
			rejectEvery: c.With.At("reject_every").Count(0, 0),
			panicEvery:  c.With.At("panic_every").Count(0, 0),
		}
		spec.New = newBolt
		if f != (faults{}) {
			spec.New = func() runtime.Bolt { return &faultyBolt{faults: f, bolt: newBolt()} }
		}
	}
}

type faultyBolt struct {
	faults
	bolt   runtime.Bolt
	ctx    context.Context
	inputs int
}

func (f *faultyBolt) Open(task *runtime.Task) error {
	f.ctx = task.Context()
	if opener, ok := f.bolt.(runtime.Opener); ok {
		return opener.Open(task)
	}
	return nil
}

func (f *faultyBolt) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	if in.IsTick() {
		return nil
	}
	f.inputs++
	if !sleep(f.ctx, f.delay) {
		return runtime.ErrStopped
	}
	switch {
	case f.due(f.panicEvery):
		panic(fmt.Sprintf("panic_every: %d, on input %d", f.panicEvery, f.inputs))
	case f.due(f.failEvery):
		out.Fail(in, fmt.Sprintf("fail_every: %d, on input %d", f.failEvery, f.inputs))
		return nil
	case f.due(f.rejectEvery):
		out.Reject(in, fmt.Sprintf("reject_every: %d, on input %d", f.rejectEvery, f.inputs))
		return nil
	case f.due(f.ignoreEvery):
		return nil
	}
	return f.bolt.Execute(in, out)
}

func (f *faultyBolt) due(every int) bool { return every > 0 && f.inputs%every == 0 }

func (f *faultyBolt) Close() error {
	if closer, ok := f.bolt.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
