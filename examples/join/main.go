// A join of two streams, built in code:
//
//	go run ./examples/join up
package main

import (
	"context"
	"fmt"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/cli"
)

const orders = 200

func main() { cli.Main(cli.Topology(topology())) }

func topology() *runtime.Topology {
	t := runtime.NewTopology("join")
	t.AddSpout(runtime.SpoutSpec{
		Name: "orders", Fields: []string{"order", "item"}, UniqueIDs: true,
		New: func() runtime.Spout { return &source{detail: func(n int) any { return fmt.Sprint("item ", n%7) }} },
	})
	t.AddSpout(runtime.SpoutSpec{
		Name: "payments", Fields: []string{"order", "cents"}, UniqueIDs: true,
		New: func() runtime.Spout { return &source{detail: func(n int) any { return 100 * n }} },
	})
	byOrder := []string{"order"}
	t.AddBolt(runtime.BoltSpec{
		Name: "join", Parallelism: 3, Fields: []string{"order", "item", "cents"},
		New: func() runtime.Bolt { return &join{halves: map[int]map[string]*runtime.Tuple{}} },
		Inputs: []runtime.Input{
			{From: "orders", Grouping: runtime.Fields, Fields: byOrder},
			{From: "payments", Grouping: runtime.Fields, Fields: byOrder},
		},
	})
	t.AddBolt(runtime.BoltSpec{
		Name: "ship", Inputs: []runtime.Input{{From: "join"}},
		New: func() runtime.Bolt {
			return runtime.BasicFunc(func(*runtime.Tuple, runtime.BasicCollector) error { return nil })
		},
	})
	return t
}

// source emits one detail of each order.
type source struct {
	detail func(order int) any
	last   int
}

func (s *source) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if s.last == orders {
		return runtime.ErrExhausted
	}
	s.last++
	return out.Emit(fmt.Sprint(s.last), s.last, s.detail(s.last))
}

// join holds each half of an order until the other comes. The pair is anchored to
// both, so neither message is acked before the order has shipped.
type join struct {
	halves map[int]map[string]*runtime.Tuple // by order and by source
}

func (j *join) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	order, err := runtime.Field[int](in, "order")
	if err != nil {
		return err
	}
	if j.halves[order] == nil {
		j.halves[order] = map[string]*runtime.Tuple{}
	}
	halves := j.halves[order]
	if stale := halves[in.Source()]; stale != nil {
		out.Fail(stale, "its replay came before the other half")
	}
	if halves[in.Source()] = in; len(halves) < 2 {
		return nil
	}
	delete(j.halves, order)
	placed, paid := halves["orders"], halves["payments"]
	_, err = out.Send(runtime.Output{Anchors: []*runtime.Tuple{placed, paid}, Values: []any{order, placed.Values()[1], paid.Values()[1]}})
	if err == nil {
		out.Ack(placed)
		out.Ack(paid)
	}
	return err
}
