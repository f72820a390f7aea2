package kafka_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/internal/kafkatest"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/kafka"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

// pipeline copies one topic to another, through a bolt that a test may give.
type pipeline struct {
	*kafkatest.Broker
	t              *testing.T
	in, out, group string
	tasks          int
	endless        bool
	// look sees each tuple, and fails it with an error.
	look func(in *runtime.Tuple) error
}

func newPipeline(t *testing.T, broker *kafkatest.Broker, name string, partitions int, settings ...string) *pipeline {
	p := &pipeline{Broker: broker, t: t, in: name + "-in", out: name + "-out", group: name, tasks: 1}
	p.CreateTopic(p.in, partitions, settings...)
	p.CreateTopic(p.out, 2)
	return p
}

// fill deals the values from..to-1 to the partitions.
func (p *pipeline) fill(from, to int) {
	var records []*kgo.Record
	partitions := len(p.Ends(p.in))
	for n := from; n < to; n++ {
		records = append(records, &kgo.Record{Topic: p.in, Partition: int32(n % partitions), Key: fmt.Append(nil, n), Value: fmt.Append(nil, n)})
	}
	p.Produce(records...)
}

func (p *pipeline) topology() *runtime.Topology {
	cluster := kafka.Cluster{Brokers: []string{p.Addr}}
	topology := runtime.NewTopology("copy")
	topology.Timeout = time.Minute
	spout := kafka.Spout("in", kafka.Source{Cluster: cluster, Topic: p.in, Group: p.group, UntilEnd: !p.endless})
	spout.Parallelism = p.tasks
	topology.AddSpout(spout)
	look := runtime.BoltFunc(func(in *runtime.Tuple, out *runtime.Collector) error {
		if p.look != nil {
			if err := p.look(in); err != nil {
				out.Fail(in, err.Error())
				return nil
			}
		}
		err := out.Emit(in, in.Values()...)
		if err == nil {
			out.Ack(in)
		}
		return err
	})
	topology.AddBolt(runtime.BoltSpec{Name: "look", Fields: spout.Fields, Inputs: []runtime.Input{{From: "in"}}, New: func() runtime.Bolt { return look }})
	topology.AddBolt(kafka.Bolt("out", kafka.Sink{Cluster: cluster, Topic: p.out}, runtime.Input{From: "look"}))
	return topology
}

func (p *pipeline) run(options runtimetest.Options) *runtimetest.Result {
	p.t.Helper()
	return runtimetest.Run(p.t, p.topology(), options)
}

// written returns the distinct values of the output topic, sorted.
func (p *pipeline) written() (values []string) {
	for _, record := range p.Records(p.out) {
		values = append(values, string(record.Value))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (p *pipeline) wantDone(result *runtimetest.Result, count int) {
	p.t.Helper()
	if written := p.written(); result.Account.Done != count || len(written) != count {
		p.t.Errorf("%d are done and %d written, want %d", result.Account.Done, len(written), count)
	}
}

func (p *pipeline) wantCommitted(want map[int32]int64) {
	p.t.Helper()
	if committed := p.Committed(p.group, p.in); !maps.Equal(committed, want) {
		p.t.Errorf("the group has committed %v, want %v", committed, want)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting for %s", what)
			return
		}
	}
}

// holds reports whether a file that matches the pattern has the text.
func holds(t *testing.T, pattern, text string) bool {
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		content, _ := os.ReadFile(path)
		return strings.Contains(string(content), text)
	})
}
