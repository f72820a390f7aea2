package kafkatest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// batchSize is how many seeded records a fetch brings.
	batchSize   = 5
	requestTime = time.Minute
)

// CreateTopic makes a topic with records that have these values and no keys, dealt to the partitions in turn.
func (b *Broker) CreateTopic(topic string, partitions int, values ...string) {
	if partitions < 1 {
		b.must(fmt.Errorf("topic %q needs a partition", topic))
	}
	b.must(b.fake.CreateTopic(topic, int32(partitions), nil))
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Topic: topic, Partition: int32(i % partitions), Value: []byte(value)}
	}
	b.Produce(records...)
}

// Produce writes each record to the topic and the partition that it names.
func (b *Broker) Produce(records ...*kgo.Record) {
	if len(records) == 0 {
		return
	}
	client, err := b.connect(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()))
	b.must(err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(b.running, requestTime)
	defer cancel()
	for round := range slices.Chunk(records, batchSize*len(b.Ends(records[0].Topic))) {
		b.must(client.ProduceSync(ctx, round...).FirstErr())
	}
}

// Ends returns the offset that each partition's next record will have.
func (b *Broker) Ends(topic string) map[int32]int64 {
	ends := map[int32]int64{}
	for _, p := range b.fake.PartitionInfos(topic) {
		ends[p.Partition] = p.HighWatermark
	}
	if len(ends) == 0 {
		b.must(fmt.Errorf("there is no topic %q", topic))
	}
	return ends
}

// Committed returns a group's offset in each partition that has one.
func (b *Broker) Committed(group, topic string) map[int32]int64 {
	committed := map[int32]int64{}
	if info := b.fake.GroupInfo(group); info != nil {
		for partition, commit := range info.Commits[topic] {
			committed[partition] = commit.Offset
		}
	}
	return committed
}

// Records returns what a topic holds, in order within each partition, less aborted and open transactions.
func (b *Broker) Records(topic string) (records []*kgo.Record) {
	unread := b.Ends(topic)
	for _, p := range b.fake.PartitionInfos(topic) {
		unread[p.Partition] = p.LastStableOffset
	}
	maps.DeleteFunc(unread, func(_ int32, end int64) bool { return end == 0 })
	client, err := b.connect(kgo.ConsumeTopics(topic), kgo.KeepControlRecords(), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	b.must(err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(b.running, requestTime)
	defer cancel()
	for len(unread) > 0 {
		fetches := client.PollFetches(ctx)
		b.must(fetches.Err())
		for record := range fetches.RecordsAll() {
			if record.Offset < unread[record.Partition] && !record.Attrs.IsControl() {
				records = append(records, record)
			}
			if record.Offset+1 >= unread[record.Partition] {
				delete(unread, record.Partition)
			}
		}
	}
	return records
}

// Lacks returns an error that names the first of these values that no record of the topic has, or nil.
func (b *Broker) Lacks(topic string, values ...string) error {
	held := map[string]bool{}
	for _, record := range b.Records(topic) {
		held[string(record.Value)] = true
	}
	for _, value := range values {
		if !held[value] {
			return fmt.Errorf("topic %q lacks %q", topic, value)
		}
	}
	return nil
}

// CaughtUp reports whether a group has members, and has committed every record of the topics that they read.
func (b *Broker) CaughtUp(group string) bool {
	info, known := b.fake.GroupInfo(group), false
	if info == nil {
		return false
	}
	for _, member := range info.Members {
		for _, topic := range member.SubscribedTopics {
			for _, p := range b.fake.PartitionInfos(topic) {
				if known = true; info.Commits[topic][p.Partition].Offset < p.HighWatermark {
					return false
				}
			}
		}
	}
	return known
}
