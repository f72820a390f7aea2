package kafkatest

import (
	"context"
	"fmt"
	"maps"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/kafka"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

// pipeline copies one topic to another, and notes each write of its spout's clients.
type pipeline struct {
	*Broker
	orders []string

	mu     sync.Mutex
	writes [][]time.Time // by the life of a spout's task
	open   int           // connections
}

func newPipeline(owner Owner) *pipeline {
	p := &pipeline{Broker: Start(owner)}
	for n := range 200 {
		p.orders = append(p.orders, strconv.Itoa(n))
	}
	p.CreateTopic("orders", 4, p.orders...)
	p.CreateTopic("billed", 2)
	return p
}

func (p *pipeline) topology(tasks int) *runtime.Topology {
	source := kafka.Source{Cluster: p.Cluster(), Topic: "orders", Group: "billing", UntilEnd: true}
	spout := kafka.Spout("in", source)
	spout.Parallelism, spout.New = tasks, func() runtime.Spout {
		watched := source
		watched.Cluster.Dial = p.watchedDial()
		return kafka.Spout("in", watched).New()
	}
	topology := runtime.NewTopology("copy")
	topology.AddSpout(spout)
	topology.AddBolt(kafka.Bolt("out", kafka.Sink{Cluster: p.Cluster(), Topic: "billed"}, runtime.Input{From: "in"}))
	return topology
}

func (p *pipeline) check(*runtimetest.Result) error {
	if committed, ends := p.Committed("billing", "orders"), p.Ends("orders"); !maps.Equal(committed, ends) {
		return fmt.Errorf("the group has committed %v of %v", committed, ends)
	}
	return p.Lacks("billed", p.orders...)
}

func (p *pipeline) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *pipeline) watchedDial() func(context.Context, string, string) (net.Conn, error) {
	var life int
	p.locked(func() { life, p.writes = len(p.writes), append(p.writes, nil) })
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := p.Cluster().Dial(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		p.locked(func() { p.open++ })
		return &watchedConn{Conn: conn, pipeline: p, life: life}, nil
	}
}

type watchedConn struct {
	net.Conn
	*pipeline
	life   int
	closed sync.Once
}

func (c *watchedConn) Write(b []byte) (int, error) {
	c.locked(func() { c.writes[c.life] = append(c.writes[c.life], time.Now()) })
	return c.Conn.Write(b)
}

func (c *watchedConn) Close() error {
	c.closed.Do(func() { c.locked(func() { c.open-- }) })
	return c.Conn.Close()
}

func TestKillAndRebalanceInRealTime(t *testing.T) {
	t.Parallel()
	p := newPipeline(t)
	faults := []string{"rebalance@20acks+500ms", "kill:in@60acks"}
	if err := p.check(runtimetest.Run(t, p.topology(1), runtimetest.Options{Faults: faults, Rebalance: p.Rebalance})); err != nil {
		t.Error(err)
	}
	for open, deadline := 1, time.Now().Add(time.Minute); open > 0; time.Sleep(10 * time.Millisecond) {
		if p.locked(func() { open = p.open }); time.Now().After(deadline) {
			t.Fatalf("%d connections outlive their worker", open)
		}
	}
}
