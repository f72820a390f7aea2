package runtime_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

// notes is what spouts and bolts saw, kept apart from the spans.
type notes[T any] struct {
	mu    sync.Mutex
	items []T
}

func (n *notes[T]) add(item T) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.items = append(n.items, item)
}

func (n *notes[T]) all() []T {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.items)
}

func (n *notes[T]) await(t *testing.T, count int) {
	t.Helper()
	clustertest.Await(t, strconv.Itoa(count)+" notes", func() bool { return len(n.all()) >= count })
}

type nextFunc func(ctx context.Context, out *runtime.SpoutCollector) error

func (f nextFunc) Next(ctx context.Context, out *runtime.SpoutCollector) error { return f(ctx, out) }

func spout(name string, fields []string, next nextFunc) runtime.SpoutSpec {
	return runtime.SpoutSpec{Name: name, Fields: fields, New: func() runtime.Spout { return next }}
}

// feeder is a spout that emits what a test feeds it, with ids 1, 2, 3 and so on.
type feeder struct {
	queue         chan []any
	sent          int
	acked, failed notes[string]
}

func newFeeder() *feeder { return &feeder{queue: make(chan []any, 1000)} }

// fed returns a feeder of the given one-value tuples and no more.
func fed(values ...any) *feeder {
	f := newFeeder()
	for _, value := range values {
		f.feed(value)
	}
	f.end()
	return f
}

func numbers(count int) []any {
	values := make([]any, count)
	for i := range values {
		values[i] = int64(i + 1)
	}
	return values
}

func (f *feeder) feed(values ...any) { f.queue <- values }
func (f *feeder) end()               { close(f.queue) }
func (f *feeder) Ack(id string)      { f.acked.add(id) }
func (f *feeder) Fail(id string)     { f.failed.add(id) }

func (f *feeder) Next(_ context.Context, out *runtime.SpoutCollector) error {
	select {
	case values, open := <-f.queue:
		if !open {
			return runtime.ErrExhausted
		}
		f.sent++
		return out.Emit(strconv.Itoa(f.sent), values...)
	default:
		return nil
	}
}

func (f *feeder) spec(name string) runtime.SpoutSpec {
	return runtime.SpoutSpec{Name: name, Fields: oneField, New: func() runtime.Spout { return f }}
}

// counting is a durable spout of the numbers up to limit, or without end if that is 0.
type counting struct{ last, limit int }

func (c *counting) Open(task *runtime.Task) error {
	c.last, _ = strconv.Atoi(task.Checkpoint())
	return nil
}

func (c *counting) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if c.limit > 0 && c.last == c.limit {
		return runtime.ErrExhausted
	}
	c.last++
	return out.Emit(strconv.Itoa(c.last), c.last)
}

func countTo(limit int) runtime.SpoutSpec {
	return runtime.SpoutSpec{
		Name: "source", Fields: oneField, Durable: true, New: func() runtime.Spout { return &counting{limit: limit} },
	}
}

var oneField = []string{"v"}

func from(components ...string) (inputs []runtime.Input) {
	for _, component := range components {
		inputs = append(inputs, runtime.Input{From: component})
	}
	return inputs
}

// bolt describes a one-field bolt whose tasks share one function.
func bolt(name string, inputs []runtime.Input, execute runtime.BoltFunc) runtime.BoltSpec {
	return runtime.BoltSpec{Name: name, Fields: oneField, Inputs: inputs, New: func() runtime.Bolt { return execute }}
}

// perTask is a bolt whose function is made anew for each life of each task.
type perTask struct {
	make func(*runtime.Task) runtime.BoltFunc
	runtime.BoltFunc
}

func (b *perTask) Open(task *runtime.Task) error {
	b.BoltFunc = b.make(task)
	return nil
}

func boltOf(name string, tasks int, inputs []runtime.Input, make func(*runtime.Task) runtime.BoltFunc) runtime.BoltSpec {
	return runtime.BoltSpec{
		Name: name, Parallelism: tasks, Fields: oneField, Inputs: inputs, New: func() runtime.Bolt { return &perTask{make: make} },
	}
}

func ack(in *runtime.Tuple, out *runtime.Collector) error {
	out.Ack(in)
	return nil
}

func noting(seen *notes[any]) runtime.BoltFunc {
	return func(in *runtime.Tuple, out *runtime.Collector) error {
		seen.add(in.Values()[0])
		return ack(in, out)
	}
}

func relay(copies int) runtime.BoltFunc {
	return func(in *runtime.Tuple, out *runtime.Collector) error {
		for range copies {
			if err := out.Emit(in, in.Values()...); err != nil {
				return err
			}
		}
		return ack(in, out)
	}
}

// joining emits one tuple anchored to every so many inputs, and notes each input.
func joining(size int, seen *notes[any]) func(*runtime.Task) runtime.BoltFunc {
	return func(*runtime.Task) runtime.BoltFunc {
		var held []*runtime.Tuple
		return func(in *runtime.Tuple, out *runtime.Collector) (err error) {
			if held = append(held, in); len(held) == size {
				_, err = out.Send(runtime.Output{Anchors: held, Values: in.Values()})
				for _, anchor := range held {
					out.Ack(anchor)
				}
				held = nil
			}
			seen.add(in.Values()[0])
			return err
		}
	}
}

func topologyOf(source runtime.SpoutSpec, bolts ...runtime.BoltSpec) *runtime.Topology {
	topology := runtime.NewTopology("test")
	topology.AddSpout(source)
	for _, spec := range bolts {
		topology.AddBolt(spec)
	}
	return topology
}

func start(t *testing.T, topology *runtime.Topology, workers int) *clustertest.Cluster {
	t.Helper()
	return clustertest.Start(t, clustertest.Compile(t, topology), workers)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func same[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func sorted(items []string) []string { return slices.Sorted(slices.Values(items)) }
