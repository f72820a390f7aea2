package runtime_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

var seeds = flag.Uint64("seeds", 30, "how many random topologies to run")

// Random topologies must be proved, and the spans must agree with what the spouts
// and bolts saw for themselves: the verifier cannot catch a recorder that lies.
func TestRandomTopologies(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			w := newWorld(random)
			result := clustertest.Run(t, w.topology, 1+random.IntN(4)).MustPass("task-errors", "untracked", "starved", "unrouted", "nothing-lost")
			equal(t, "messages done", int64(result.Account.Done), w.tracked.Load())

			equal(t, "acks heard", w.heard.Load(), w.tracked.Load())
			equal(t, "acked roots", int64(result.Totals.Acked), w.tracked.Load())
			equal(t, "transfers", int64(result.Totals.Transfers), w.inputs.Load())
			if !maps.Equal(w.sent, w.received) {
				t.Errorf("bolts sent %d copies and got %d, or not the same ones", len(w.sent), len(w.received))
			}
			if early := w.ackedEarly.all(); len(early) > 0 {
				t.Errorf("messages were acked before their trees: %v", early)
			}
		})
	}
}

var worldFields = []string{"id", "key", "hops", "messages"}

type delivery struct {
	tuple int64
	task  int
}

type world struct {
	topology *runtime.Topology

	ids, tracked, heard, inputs atomic.Int64
	mishaps                     atomic.Int64 // left to happen
	ackedEarly                  notes[string]

	mu             sync.Mutex
	sent, received map[delivery]int // of bolts' emits
	inHand         map[string]int   // by message: inputs that a bolt has not yet answered
	troubled       map[string]bool  // messages that had an attempt fail
}

func newWorld(random *rand.Rand) *world {
	w := &world{
		topology: runtime.NewTopology("random"),
		sent:     map[delivery]int{}, received: map[delivery]int{}, inHand: map[string]int{}, troubled: map[string]bool{},
	}
	w.mishaps.Store(int64(random.IntN(6)))
	w.topology.MaxPending = []int{0, 1, 5, 1000}[random.IntN(4)]
	w.topology.Timeout, w.topology.MaxAttempts = 0, 0
	streams := map[string][]string{runtime.DefaultStream: worldFields, "side": worldFields}

	var sources []string
	for i := range 1 + random.IntN(2) {
		name, tracked := fmt.Sprint("spout", i), random.IntN(5) > 0
		sources = append(sources, name)
		w.topology.AddSpout(runtime.SpoutSpec{Name: name, Parallelism: 1 + random.IntN(2), Streams: streams,
			New: func() runtime.Spout { return &worldSpout{world: w, tracked: tracked} }})
	}
	spouts := len(sources)
	for i := range 1 + random.IntN(5) {
		sources = append(sources, fmt.Sprint("bolt", i))
	}
	for i, name := range sources[spouts:] {
		// The first input is from upstream; the others may close a cycle.
		inputs := []runtime.Input{randomInput(random, sources[random.IntN(spouts+i)], runtime.DefaultStream)}
		for _, other := range random.Perm(len(sources))[:random.IntN(3)] {
			inputs = append(inputs, randomInput(random, sources[other], "side"))
		}
		style := random.IntN(4)
		w.topology.AddBolt(runtime.BoltSpec{Name: name, Parallelism: 1 + random.IntN(3), Streams: streams, Inputs: inputs,
			Tick: 5 * time.Millisecond, New: func() runtime.Bolt { return &worldBolt{world: w, style: style} }})
	}
	return w
}

func randomInput(random *rand.Rand, source, stream string) runtime.Input {
	groupings := []runtime.Grouping{
		runtime.Shuffle, runtime.Fields, runtime.All, runtime.Global, runtime.None,
		runtime.Direct, runtime.LocalOrShuffle, runtime.PartialKey, runtime.Custom,
	}
	in := runtime.Input{From: source, Stream: stream, Grouping: groupings[random.IntN(len(groupings))]}
	switch in.Grouping {
	case runtime.Fields, runtime.PartialKey:
		in.Fields = []string{"key", "hops"}[:1+random.IntN(2)]
	case runtime.Custom:
		in.Choose = func(values []any, tasks []int) []int { return tasks[int(values[0].(int64))%len(tasks):] }
	}
	return in
}

var worldKeys = []any{nil, 1, 1.0, "1", []byte("1"), int64(-1) << 40, []any{true}, map[string]any{"a": 0}}

func aim(task *runtime.Task, stream string, id int64) int {
	if direct := task.DirectTasks(stream); len(direct) > 0 {
		return direct[int(id)%len(direct)]
	}
	return 0
}

type worldSpout struct {
	*world
	tracked bool
	task    *runtime.Task
	count   int
}

func (s *worldSpout) Open(task *runtime.Task) error { s.task = task; return nil }
func (s *worldSpout) Fail(id string)                { panic("gave up " + id) }

func (s *worldSpout) Ack(id string) {
	s.heard.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inHand[id] > 0 && !s.troubled[id] {
		s.ackedEarly.add(id)
	}
}

func (s *worldSpout) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if s.count++; s.count > 12 {
		return runtime.ErrExhausted
	}
	id, stream := s.ids.Add(1), []string{runtime.DefaultStream, "side"}[s.count%2]
	message := runtime.Message{Stream: stream, Task: aim(s.task, stream, id)}
	var messages []string
	if s.tracked {
		s.world.tracked.Add(1)
		message.ID = strconv.FormatInt(id, 10)
		messages = append(messages, message.ID)
	}
	message.Values = []any{id, worldKeys[s.count%len(worldKeys)], 0, messages}
	_, err := out.Send(message)
	return err
}

const (
	relayStyle = iota
	asyncStyle
	joinStyle
	sinkStyle
)

type worldBolt struct {
	*world
	style int
	task  *runtime.Task
	held  []*runtime.Tuple
}

func (b *worldBolt) Open(task *runtime.Task) error { b.task = task; return nil }

func (b *worldBolt) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	if !in.IsTick() {
		if b.note(in) {
			out.Fail(in, "a mishap")
			return nil
		}
		b.held = append(b.held, in)
	}
	if len(b.held) == 0 || b.style == joinStyle && len(b.held) < 3 && !in.IsTick() {
		return nil
	}
	held := b.held
	b.held = nil
	if b.style == asyncStyle {
		go b.process(held, out)
	} else {
		b.process(held, out)
	}
	return nil
}

// note enters an input in the ledgers. It may have a mishap, and then panics or
// returns true.
func (b *worldBolt) note(in *runtime.Tuple) (fail bool) {
	count := b.inputs.Add(1)
	mishap := count%7 == 0 && b.mishaps.Add(-1) >= 0
	b.mu.Lock()
	defer b.mu.Unlock()
	if in.Values()[2].(int64) > 0 {
		b.received[delivery{in.Values()[0].(int64), b.task.ID()}]++
	}
	for _, message := range in.Values()[3].([]any) {
		if mishap {
			b.troubled[message.(string)] = true
		} else {
			b.inHand[message.(string)]++
		}
	}
	if mishap && count%2 == 0 {
		panic("a mishap")
	}
	return mishap
}

func (b *worldBolt) process(held []*runtime.Tuple, out *runtime.Collector) {
	var messages []any
	var hops int64
	for _, in := range held {
		messages, hops = slices.Concat(messages, in.Values()[3].([]any)), max(hops, in.Values()[2].(int64))
	}
	for _, stream := range []string{runtime.DefaultStream, "side"} {
		if b.style == sinkStyle || hops >= 3 {
			break
		}
		id := b.ids.Add(1)
		tasks, err := out.Send(runtime.Output{
			Anchors: held, Stream: stream, Task: aim(b.task, stream, id), Values: []any{id, held[0].Values()[1], hops + 1, messages},
		})
		if err != nil {
			panic(err)
		}
		b.mu.Lock()
		for _, task := range tasks {
			b.sent[delivery{id, task}]++
		}
		b.mu.Unlock()
	}
	b.mu.Lock()
	for _, message := range messages {
		b.inHand[message.(string)]--
	}
	b.mu.Unlock()
	for _, in := range held {
		out.Ack(in)
	}
}
