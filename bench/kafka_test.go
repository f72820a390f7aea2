package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/kafkatest"
)

var onKfake = flag.Bool("kfake", false, "measure on kfake, which needs no Java, and not on Apache Kafka")

const kafkaPartitions = 4

func startBroker(b *testing.B, settings ...string) *kafkatest.Broker {
	if *onKfake {
		return kafkatest.Fake(b)
	}
	return kafkatest.Real(b, settings...)
}

// fillTopic writes random letters, which compress little.
func fillTopic(broker *kafkatest.Broker, topic string, count, size int) {
	broker.CreateTopic(topic, kafkaPartitions)
	letters := make([]byte, 1<<20+size)
	for i := range letters {
		letters[i] = 'a' + byte(rand.IntN(26))
	}
	records := make([]*kgo.Record, count)
	for n := range records {
		records[n] = &kgo.Record{Topic: topic, Partition: int32(n % kafkaPartitions), Key: fmt.Appendf(nil, "%08d", n), Value: letters[rand.IntN(1<<20):][:size]}
	}
	broker.Produce(records...)
}

func writeTopology(b *testing.B, format string, args ...any) string {
	path := filepath.Join(b.TempDir(), "kafka.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o666); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkKafkaRate has one worker and bare franz-go take turns at reading a topic as a new
// group. Both are timed from when they have their partitions until their last commit.
func BenchmarkKafkaRate(b *testing.B) {
	broker, sizes := startBroker(b), [][2]int{{100, 500_000}, {1000, 200_000}, {10_000, 25_000}}
	for _, size := range sizes {
		fillTopic(broker, fmt.Sprint("in-", size[0]), size[1], size[0])
	}
	var figures table
	for b.Loop() {
		for _, work := range []string{"discard", "copy"} {
			for _, size := range sizes {
				r := kafkaRound{b: b, broker: broker, in: fmt.Sprint("in-", size[0]), count: size[1]}
				if work == "copy" {
					r.out = fmt.Sprint("out-", rand.Uint64())
					broker.CreateTopic(r.out, kafkaPartitions)
				}
				bare := r.rate(r.bare())
				figures.add(measureOf{name: "records", unit: "a second", atLeast: 0.5}, fmt.Sprintf("%s %d bytes", work, size[0]), r.rate(r.ours()), "franz-go", bare)
				r.deleteOutput()
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	if err := figures.print(os.Stdout); err != nil {
		b.Fatal(err)
	}
}

// kafkaRound reads a topic, and writes each record to out unless that is empty.
type kafkaRound struct {
	b       *testing.B
	broker  *kafkatest.Broker
	in, out string
	count   int
}

func (r kafkaRound) rate(took time.Duration) float64 { return float64(r.count) / took.Seconds() }

func (r kafkaRound) must(err error) {
	if err != nil {
		r.b.Fatal(err)
	}
}

func (r kafkaRound) ours() time.Duration {
	sink := "use: discard"
	if r.out != "" {
		sink = fmt.Sprintf("use: kafka, with: {brokers: [%s], topic: %s}", r.broker.Addr, r.out)
	}
	cmd, out := up(r.b, writeTopology(r.b, `workers: 1
max_pending: %d
spouts: {in: {use: kafka, with: {brokers: [%s], topic: %s, group: ours-%d, until: end}}}
bolts: {sink: {%s, inputs: [{from: in}]}}
`, ourPending, r.broker.Addr, r.in, rand.Uint64(), sink), "--strict")
	mustPass(r.b, cmd)
	ends := spanEnds(r.b, out)
	r.must(os.RemoveAll(out))
	return time.Duration(slices.Max(ends[contract.OpCommit]) - slices.Min(ends[contract.OpResume]))
}

// bare gives the same guarantee with franz-go's defaults: it commits a poll once the broker has all its copies.
func (r kafkaRound) bare() time.Duration {
	assigned := make(chan time.Time, 1)
	client := r.broker.Client(kgo.ConsumerGroup(fmt.Sprint("bare-", rand.Uint64())), kgo.ConsumeTopics(r.in),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.DefaultProduceTopic(r.out),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { assigned <- time.Now() }))
	defer client.Close()
	ctx := r.b.Context()
	for read := 0; read < r.count; {
		fetches, written := client.PollFetches(ctx), kgo.AbortingFirstErrPromise(client)
		r.must(fetches.Err())
		for record := range fetches.RecordsAll() {
			if read++; r.out != "" {
				client.Produce(ctx, &kgo.Record{Key: record.Key, Value: record.Value}, written.Promise())
			}
		}
		r.must(client.Flush(ctx))
		r.must(written.Err())
	}
	r.must(client.CommitUncommittedOffsets(ctx))
	return time.Since(<-assigned)
}

func (r kafkaRound) deleteOutput() {
	if r.out != "" {
		_, err := kadm.NewClient(r.broker.Client()).DeleteTopic(r.b.Context(), r.out)
		r.must(err)
	}
}

// BenchmarkKafkaRecovery kills the worker of one of two spout tasks, and measures how long it is until
// the task's successor has a record acked. The broker's settings for groups are Kafka's defaults.
func BenchmarkKafkaRecovery(b *testing.B) {
	broker := startBroker(b, "group.initial.rebalance.delay.ms=3000")
	fillTopic(broker, "in", 20_000, 100)
	var seconds []float64
	for b.Loop() {
		run := len(seconds)
		file := writeTopology(b, `workers: 3
max_pending: 10
spouts: {a: {use: kafka, parallelism: 2, with: {brokers: [%s], topic: in, group: run-%d}}}
bolts: {sink: {use: discard, with: {delay: 1ms}, inputs: [{from: a}]}}
`, broker.Addr, run)
		// By then the group has formed, which takes up to twice that delay.
		cmd, out := up(b, file, "--duration=12s", fmt.Sprintf("--fault=kill:w%d@%dms", 1+run%2, 7000+run*137%600))
		mustPass(b, cmd)
		seconds = append(seconds, untilAckedAgain(b, out).Seconds())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(seconds), "median-s")
	b.ReportMetric(slices.Max(seconds), "worst-s")
}

// untilAckedAgain is the longest time, of any task, from the fault to its first ack after the new assignment.
func untilAckedAgain(b *testing.B, out string) (longest time.Duration) {
	ends, acks := spanEnds(b, out), map[int64][]int64{}
	_, err := export.Read([]string{out}, nil, func(span *export.Span) {
		find := func(key string) export.Value {
			if i := slices.IndexFunc(span.Attributes, func(a export.Attribute) bool { return string(a.Key) == key }); i >= 0 {
				return span.Attributes[i].Value
			}
			return export.Value{}
		}
		if task := find(contract.AttrTask).Number; string(find(contract.AttrOutcome).Text) == "acked" {
			acks[task] = append(acks[task], span.End)
		}
	})
	if err != nil || len(acks) != 2 {
		b.Fatalf("%d tasks had acks: %v", len(acks), err)
	}
	killed := firstAfter(b, ends[contract.OpFault], 0)
	assigned := firstAfter(b, ends[contract.OpAssign], killed)
	for _, times := range acks {
		longest = max(longest, time.Duration(firstAfter(b, times, assigned)-killed))
	}
	return longest
}
