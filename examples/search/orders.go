// Package orders is a pipeline that can make one of five mistakes. None loses
// anything until a fault comes at the right moment, which its test searches for.
package orders

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

// Count is how many orders there are. The nth is worth n.
const Count = 200

// World is what outlives a crash: a broker's position, and a database.
type World struct {
	// Mistake is one of those that the components below test for, or empty.
	Mistake string

	Committed atomic.Int64
	Stored    sync.Map // by order
	Total     atomic.Int64
}

// Topology is source → parse → store, and source → total.
func (w *World) Topology() *runtime.Topology {
	topology := runtime.NewTopology("orders")
	topology.AddSpout(runtime.SpoutSpec{Name: "source", Fields: []string{"order"}, Durable: true, New: func() runtime.Spout { return &source{World: w} }})
	topology.AddBolt(runtime.BoltSpec{
		Name: "parse", Fields: []string{"order"}, Parallelism: 2, Inputs: []runtime.Input{{From: "source"}},
		New: func() runtime.Bolt { return runtime.BoltFunc(w.parse) },
	})
	topology.AddBolt(runtime.BoltSpec{
		Name: "store", Tick: 100 * time.Millisecond, Inputs: []runtime.Input{{From: "parse"}},
		New: func() runtime.Bolt { return &store{World: w} },
	})
	topology.AddBolt(runtime.BoltSpec{Name: "total", Inputs: []runtime.Input{{From: "source"}}, New: w.newTotal()})
	return topology
}

type source struct {
	*World
	partition *runtime.Partition
	next      int64
}

func (s *source) Open(task *runtime.Task) error {
	if s.next = s.Committed.Load(); s.Mistake == "resumes-late" && s.next > 0 {
		s.next++ // takes the position for the last record done, and it is the next to do
	}
	s.partition = task.Resume(runtime.Log{Topic: "orders", ID: "0"}, s.next)
	return nil
}

func (s *source) Next(context.Context, *runtime.SpoutCollector) error {
	if s.next >= Count {
		return runtime.ErrExhausted
	}
	if s.next++; s.Mistake == "commit-on-poll" {
		s.Committed.Store(s.next)
	}
	return s.partition.Emit(strconv.FormatInt(s.next, 10), s.next-1, s.next)
}

func (s *source) Commit(_ context.Context, positions []runtime.Position) error {
	if s.Mistake != "commit-on-poll" {
		s.Committed.Store(positions[0].Offset)
	}
	return nil
}

func (w *World) parse(in *runtime.Tuple, out *runtime.Collector) error {
	anchor := in
	if w.Mistake == "unanchored" {
		anchor = nil
	}
	if err := out.Emit(anchor, in.Values()...); err != nil {
		return err
	}
	out.Ack(in)
	return nil
}

// store writes in batches.
type store struct {
	*World
	batch []*runtime.Tuple
}

func (s *store) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	if !in.IsTick() {
		if s.batch = append(s.batch, in); s.Mistake == "ack-before-flush" {
			out.Ack(in)
		}
		return nil
	}
	for _, stored := range s.flush() {
		if s.Mistake != "ack-before-flush" {
			out.Ack(stored)
		}
	}
	return nil
}

func (s *store) flush() (batch []*runtime.Tuple) {
	for _, in := range s.batch {
		s.Stored.Store(in.Values()[0], true)
	}
	batch, s.batch = s.batch, nil
	return batch
}

// Close hides the early ack from any test whose crash is only an orderly stop.
func (s *store) Close() error {
	s.flush()
	return nil
}

// newTotal makes bolts that add each order once, by a table that is the database's or, by mistake, their own.
func (w *World) newTotal() func() runtime.Bolt {
	type table struct {
		sync.Mutex
		added map[int64]bool
		sum   int64
	}
	database := &table{added: map[int64]bool{}}
	return func() runtime.Bolt {
		t := database
		if w.Mistake == "total-in-memory" {
			t = &table{added: map[int64]bool{}}
		}
		return runtime.BasicFunc(func(in *runtime.Tuple, _ runtime.BasicCollector) error {
			order, err := runtime.Field[int64](in, "order")
			t.Lock()
			defer t.Unlock()
			if err == nil && !t.added[order] {
				t.added[order], t.sum = true, t.sum+order
				w.Total.Store(t.sum)
			}
			return err
		})
	}
}
