package runtimetest

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

const (
	messageCount = 60
	pace         = 5 * time.Millisecond
	treeTimeout  = 500 * time.Millisecond
)

// design is a way to build a pipeline, rightly or wrongly.
type design struct {
	name  string
	spout runtime.SpoutSpec
	// requeues has the source send a message again that failed, or was long unacked.
	requeues                      bool
	poison, untracked, unanchored bool
	// ids is how many different message ids there are, if fewer than messages.
	ids int
}

var (
	durable = runtime.SpoutSpec{Durable: true}
	own     = runtime.SpoutSpec{OwnReplay: true, Parallelism: 2}
	unique  = runtime.SpoutSpec{OwnReplay: true, UniqueIDs: true, Parallelism: 2}

	designs = []design{
		{name: "sound: a durable spout", spout: durable},
		{name: "sound: a shared queue", spout: runtime.SpoutSpec{OwnReplay: true, Durable: true, Parallelism: 2}, requeues: true},
		{name: "a spout that forgets, with unique ids", spout: runtime.SpoutSpec{UniqueIDs: true}},
		{name: "ids not declared unique", spout: own, requeues: true},
		{name: "a give-up", spout: durable, poison: true},
		{name: "no replay", spout: own},
		{name: "a spout that forgets"},
		{name: "an untracked emit", untracked: true},
		{name: "an unanchored emit", spout: durable, unanchored: true},
		{name: "a reused id", spout: own, ids: 7},
		{name: "a reused id, declared unique", spout: unique, ids: 7},
	}
)

func (d design) isSound() bool { return strings.HasPrefix(d.name, "sound") }

// pipeline is a source, a relay and a sink, with their own record of what went in and came out.
type pipeline struct {
	design
	mutex sync.Mutex
	// due says when the queue will hand out each payload that it still has.
	due          map[int]time.Time
	sent, stored map[int]bool
	// refusals is how often the sink fails a payload before it stores it.
	refusals map[int]int
}

func newPipeline(d design, random *rand.Rand) *pipeline {
	p := &pipeline{design: d, due: map[int]time.Time{}, sent: map[int]bool{}, stored: map[int]bool{}, refusals: map[int]int{}}
	for n := 1; n <= messageCount; n++ {
		p.due[n] = time.Time{}
	}
	for range random.IntN(3) {
		p.refusals[1+random.IntN(messageCount)] = 1 + random.IntN(2)
	}
	if d.poison {
		p.refusals[1+random.IntN(messageCount)] = 1 << 30
	}
	return p
}

// missing lists what the sink should have and has not: all of a sound source, and else all that was emitted.
func (p *pipeline) missing() (payloads []int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for n := 1; n <= messageCount; n++ {
		if !p.stored[n] && (p.sent[n] || p.spout.Durable || p.requeues) {
			payloads = append(payloads, n)
		}
	}
	return payloads
}

func (p *pipeline) topology() *runtime.Topology {
	t := runtime.NewTopology("truth")
	if t.Timeout, t.MaxAttempts = treeTimeout, 0; p.poison {
		t.MaxAttempts = 3
	}
	spout := p.spout
	spout.Name, spout.Fields, spout.New = "source", []string{"n"}, func() runtime.Spout { return &source{pipeline: p} }
	t.AddSpout(spout)
	t.AddBolt(runtime.BoltSpec{
		Name: "relay", Parallelism: 2, Fields: []string{"n"}, Inputs: []runtime.Input{{From: "source"}},
		New: func() runtime.Bolt { return runtime.BoltFunc(p.relay) },
	})
	t.AddBolt(runtime.BoltSpec{
		Name: "sink", Parallelism: 2, Inputs: []runtime.Input{{From: "relay", Grouping: runtime.Fields, Fields: []string{"n"}}},
		New: func() runtime.Bolt { return runtime.BoltFunc(p.store) },
	})
	return t
}

func (p *pipeline) relay(in *runtime.Tuple, out *runtime.Collector) error {
	anchor := in
	if p.unanchored {
		anchor = nil
	}
	if err := out.Emit(anchor, in.Values()...); err != nil {
		return err
	}
	out.Ack(in)
	return nil
}

func (p *pipeline) store(in *runtime.Tuple, out *runtime.Collector) error {
	n, err := runtime.Field[int](in, "n")
	if err != nil {
		return err
	}
	time.Sleep(pace / 2) // so that faults find work in flight
	p.mutex.Lock()
	p.refusals[n]--
	refused := p.refusals[n] >= 0
	p.stored[n] = p.stored[n] || !refused
	p.mutex.Unlock()
	if refused {
		out.Fail(in, "refused")
	} else {
		out.Ack(in)
	}
	return nil
}

// source reads on from its checkpoint, or takes from the pipeline's queue.
type source struct {
	*pipeline
	position int
}

func (s *source) Open(task *runtime.Task) error {
	s.position, _ = strconv.Atoi(task.Checkpoint()) // 0 without one
	return nil
}

func (s *source) Next(_ context.Context, out *runtime.SpoutCollector) error {
	time.Sleep(pace)
	n, more := s.take()
	if !more {
		return runtime.ErrExhausted
	} else if n == 0 {
		return nil
	}
	id := strconv.Itoa(n)
	if s.untracked {
		id = ""
	} else if s.ids > 0 {
		id = strconv.Itoa(n % s.ids)
	}
	if err := out.Emit(id, n); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sent[n] = true
	return nil
}

// take returns 0 while all that is left is in flight.
func (s *source) take() (n int, more bool) {
	if s.spout.Durable && !s.requeues {
		s.position++
		return s.position, s.position <= messageCount
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, n := range slices.Sorted(maps.Keys(s.due)) {
		if time.Now().After(s.due[n]) {
			if s.due[n] = time.Now().Add(2 * treeTimeout); !s.requeues {
				delete(s.due, n)
			}
			return n, true
		}
	}
	return 0, len(s.due) > 0
}

func (s *source) Ack(id string) { s.answer(id, func(n int) { delete(s.due, n) }) }

func (s *source) Fail(id string) { s.answer(id, func(n int) { s.due[n] = time.Time{} }) }

func (s *source) answer(id string, apply func(n int)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	n, _ := strconv.Atoi(id) // the source wrote it
	if _, queued := s.due[n]; queued && s.requeues {
		apply(n)
	}
}
