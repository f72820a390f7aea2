package kafka_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/internal/kafkatest"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/kafka"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

// onAnyBroker are run on kfake, and with the ci tag on Apache Kafka too.
var onAnyBroker = map[string]func(*pipeline){
	"more-tasks-than-partitions": func(p *pipeline) {
		p.fill(0, 300)
		p.tasks = 5
		p.wantDone(p.run(runtimetest.Options{}), 300)
		p.wantCommitted(p.Ends(p.in))
	},
	"next-run-goes-on": func(p *pipeline) {
		p.tasks = 2
		p.fill(0, 30)
		p.wantDone(p.run(runtimetest.Options{}), 30)
		p.fill(30, 40)
		if done := p.run(runtimetest.Options{}).Account.Done; done != 10 || len(p.written()) != 40 {
			p.t.Errorf("the last run did %d", done)
		}
		await(p.t, "an empty group", func() bool { return len(p.members()) == 0 })
	},
	"end-outlives-a-kill": func(p *pipeline) {
		p.fill(0, 90)
		ends, killed := p.Ends(p.in), time.Now().Add(time.Hour)
		var late sync.Once
		p.look = func(*runtime.Tuple) error {
			late.Do(func() { p.fill(90, 120); killed = time.Now().Add(time.Second) })
			time.Sleep(time.Until(killed))
			return nil
		}
		p.tasks = 2
		p.wantDone(p.run(runtimetest.Options{Faults: []string{"kill:w1@1s"}}), 90)
		p.wantCommitted(ends)
	},
	"given-up-holds-the-commit": func(p *pipeline) {
		p.fill(0, 30)
		p.tasks, p.look = 2, func(in *runtime.Tuple) error {
			if in.Values()[1] == "13" {
				return errors.New("poison")
			}
			return nil
		}
		topology := p.topology()
		topology.MaxAttempts = 2
		result := runtimetest.Run(p.t, topology, runtimetest.Options{Allow: []string{"nothing-lost", "given-up"}})
		if p.wantDone(result, 29); result.Account.Lost != 1 {
			p.t.Errorf("%d are lost", result.Account.Lost)
		}
		p.wantCommitted(map[int32]int64{0: 10, 1: 4, 2: 10})
	},
	"transactions": func(p *pipeline) {
		ctx := context.Background()
		begin := func(id, value string) *kgo.Client {
			client := p.Client(kgo.TransactionalID(p.group+id), kgo.RecordPartitioner(kgo.ManualPartitioner()))
			err := client.BeginTransaction()
			if err = errors.Join(err, client.ProduceSync(ctx, &kgo.Record{Topic: p.in, Value: []byte(value)}).FirstErr()); err != nil {
				p.t.Fatal(err)
			}
			return client
		}
		end := func(client *kgo.Client, how kgo.TransactionEndTry, upTo int64) {
			if err := client.EndTransaction(ctx, how); err != nil {
				p.t.Fatal(err)
			}
			await(p.t, "the marker", func() bool { return p.Ends(p.in)[0] == upTo })
		}
		end(begin("a", "aborted"), kgo.TryAbort, 2)
		end(begin("b", "kept"), kgo.TryCommit, 4)
		// The last stable record is an aborted one, whose marker is behind an open transaction.
		last := begin("c", "aborted last")
		begin("d", "open")
		end(last, kgo.TryAbort, 7)
		if result := p.run(runtimetest.Options{}); !slices.Equal(result.Acked("in"), []string{p.in + "/0@2"}) {
			p.t.Errorf("read %v", result.Emitted("in", ""))
		}
		p.wantCommitted(map[int32]int64{0: 5})
	},
	"bytes-nulls-and-traces": func(p *pipeline) {
		const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
		sent := []*kgo.Record{
			{Topic: p.in, Key: nil, Value: []byte{}},
			{Topic: p.in, Key: []byte{}, Value: nil, Headers: []kgo.RecordHeader{{Key: "traceparent", Value: []byte("nonsense")}}},
			{Topic: p.in, Key: []byte{0xff, 0}, Value: []byte{0xc3, 0x28}, Headers: []kgo.RecordHeader{{Key: "traceparent", Value: []byte(parent)}}},
		}
		p.Produce(sent...)
		var traces []string
		p.look = func(in *runtime.Tuple) error {
			traces = append(traces, trace.SpanContextFromContext(in.Context()).TraceID().String())
			return nil
		}
		out := p.t.TempDir()
		p.run(runtimetest.Options{Out: out})
		written := p.Records(p.out)
		for i, want := range sent {
			if !slices.ContainsFunc(written, func(r *kgo.Record) bool {
				return fmt.Sprintf("%#v %#v", r.Key, r.Value) == fmt.Sprintf("%#v %#v", want.Key, want.Value) &&
					regexp.MustCompile("^00-"+traces[i]+"-[0-9a-f]{16}-01$").Match(r.Headers[0].Value)
			}) {
				p.t.Errorf("record %d did not come through with its trace", i)
			}
		}
		if origin, _ := trace.TraceIDFromHex(parent[3:35]); !holds(p.t, out+"/traces/*.otlp", string(origin[:])) {
			p.t.Error("no span links to the record's trace")
		}
	},
	"shares-with-another-program": func(p *pipeline) {
		p.fill(0, 60)
		var joined sync.Once
		assigned := make(chan struct{})
		other := p.Client(kgo.ConsumerGroup(p.group), kgo.ConsumeTopics(p.in), kgo.HeartbeatInterval(100*time.Millisecond), kgo.DisableAutoCommit(),
			kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { joined.Do(func() { close(assigned) }) }))
		<-assigned
		var theirs sync.WaitGroup
		defer theirs.Wait()
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		var once sync.Once
		p.look = func(*runtime.Tuple) error { // by now the partitions are dealt
			once.Do(func() {
				theirs.Go(func() {
					for ctx.Err() == nil {
						patience, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
						other.PollFetches(patience)
						cancel()
						_ = other.CommitUncommittedOffsets(ctx) // it is tried again
					}
				})
			})
			return nil
		}
		if done := p.run(runtimetest.Options{}).Account.Done; done != 20 && done != 40 {
			p.t.Errorf("the run did %d of 60", done)
		}
		p.wantCommitted(p.Ends(p.in))
	},
	"a-refused-record-spares-its-batch": func(p *pipeline) {
		p.out += "-small"
		p.CreateTopic(p.out, 1, "max.message.bytes=3000")
		p.fill(0, 600)
		p.look = func(in *runtime.Tuple) error {
			if strings.HasSuffix(in.Values()[0].(string), "50") {
				noise := make([]byte, 6000) // which does not compress
				_, _ = rand.Read(noise)
				in.Values()[1] = noise
			}
			return nil
		}
		topology := p.topology()
		topology.MaxAttempts = 1
		p.wantDone(runtimetest.Run(p.t, topology, runtimetest.Options{Allow: []string{"nothing-lost", "given-up"}}), 594)
	},
	"too-large-a-record-is-failed": func(p *pipeline) {
		p.fill(0, 3)
		p.look = func(in *runtime.Tuple) error {
			if in.Values()[0] == "1" {
				in.Values()[1] = strings.Repeat("x", 2<<20)
			}
			return nil
		}
		topology := p.topology()
		topology.MaxAttempts = 1
		p.wantDone(runtimetest.Run(p.t, topology, runtimetest.Options{Allow: []string{"nothing-lost", "given-up"}}), 2)
	},
}

func (p *pipeline) members() []kadm.DescribedGroupMember {
	described, _ := kadm.NewClient(p.Client()).DescribeGroups(context.Background(), p.group)
	return described[p.group].Members
}

func TestOnKfake(t *testing.T) {
	for name, test := range onAnyBroker {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newPipeline(t, kafkatest.Fake(t), name, 3))
		})
	}
}

func TestCompactionLeavesGapsThatNobodyIsBlamedFor(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, kafkatest.Fake(t), "compacted", 1, "cleanup.policy=compact")
	for range 3 {
		p.fill(0, 5)
	}
	p.fill(5, 6)
	p.Fake.Compact()
	p.wantDone(p.run(runtimetest.Options{}), 6)
	p.wantCommitted(map[int32]int64{0: 16})
}

func TestSeatsOfARunWithMoreTasksAreCleared(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, kafkatest.Fake(t), "seats", 3)
	p.fill(0, 30)
	stale := p.Client(kgo.ConsumerGroup(p.group), kgo.ConsumeTopics(p.in), kgo.InstanceID("stormproof-seats-in-task7"),
		kgo.Balancers(kgo.RangeBalancer()), kgo.DisableAutoCommit(), kgo.SessionTimeout(5*time.Minute), kgo.RebalanceTimeout(5*time.Minute))
	stale.PollFetches(context.Background())
	stale.Close()
	p.wantDone(p.run(runtimetest.Options{}), 30)
}

func TestATaskTakesItsSeatBack(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, kafkatest.Fake(t), "fenced", 3)
	p.fill(0, 30)
	var once sync.Once
	p.look = func(*runtime.Tuple) error {
		once.Do(func() {
			zombie := p.Client(kgo.ConsumerGroup(p.group), kgo.ConsumeTopics(p.in), kgo.InstanceID("stormproof-fenced-in-task0"),
				kgo.Balancers(kgo.RangeBalancer()), kgo.DisableAutoCommit())
			zombie.PollFetches(context.Background())
		})
		return nil
	}
	p.wantDone(p.run(runtimetest.Options{}), 30)
	p.wantCommitted(p.Ends(p.in))
}

func TestTwoSpoutsCannotShareAGroupsTopic(t *testing.T) {
	topology := runtime.NewTopology("twice")
	for name, brokers := range map[string][]string{"a": {"127.0.0.1:1", "127.0.0.1:2"}, "b": {"127.0.0.1:2", "127.0.0.1:1"}} {
		topology.AddSpout(kafka.Spout(name, kafka.Source{Cluster: kafka.Cluster{Brokers: brokers}, Topic: "orders", Group: "billing"}))
	}
	if _, err := topology.Compile(); err == nil || !strings.Contains(err.Error(), `already reads topic "orders" as group "billing"`) {
		t.Errorf("got %v", err)
	}
}
