package kafkatest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Client returns a client of the broker, which is closed when the test ends.
func (b *Broker) Client(options ...kgo.Opt) *kgo.Client {
	b.t.Helper()
	base := []kgo.Opt{kgo.SeedBrokers(b.Addr), kgo.MetadataMinAge(50 * time.Millisecond), kgo.DisableClientMetrics()}
	client, err := kgo.NewClient(slices.Concat(base, b.Access, options)...)
	b.must(err)
	b.t.Cleanup(client.Close)
	return client
}

// with gives work a client of its own, and tries again while a new broker, topic or coordinator is not ready.
func (b *Broker) with(work func(context.Context, *kadm.Client) error) {
	b.t.Helper()
	client := b.Client()
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		if err := work(ctx, kadm.NewClient(client)); err == nil || ctx.Err() != nil {
			b.must(err)
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// CreateTopic takes any settings as "key=value", and returns once each partition has a leader.
func (b *Broker) CreateTopic(topic string, partitions int, settings ...string) {
	b.t.Helper()
	configs := map[string]*string{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		configs[key] = &value
	}
	client := b.Client()
	defer client.Close()
	_, err := kadm.NewClient(client).CreateTopic(context.Background(), int32(partitions), 1, configs, topic)
	b.must(err)
	b.Ends(topic)
}

// Produce writes each record to the partition that it names, and fills in its offset.
func (b *Broker) Produce(records ...*kgo.Record) {
	b.t.Helper()
	client := b.Client(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.RecordDeliveryTimeout(time.Minute))
	defer client.Close()
	b.must(client.ProduceSync(context.Background(), records...).FirstErr())
}

// Ends returns the offset that each partition's next record will have.
func (b *Broker) Ends(topic string) map[int32]int64 {
	b.t.Helper()
	ends := map[int32]int64{}
	b.with(func(ctx context.Context, admin *kadm.Client) error {
		listed, err := admin.ListEndOffsets(ctx, topic)
		if err == nil {
			err = listed.Error()
		}
		if err == nil {
			listed.Each(func(end kadm.ListedOffset) { ends[end.Partition] = end.Offset })
		}
		return err
	})
	return ends
}

// Committed returns a group's offset in each partition that has one.
func (b *Broker) Committed(group, topic string) map[int32]int64 {
	b.t.Helper()
	committed := map[int32]int64{}
	b.with(func(ctx context.Context, admin *kadm.Client) error {
		fetched, err := admin.FetchOffsets(ctx, group)
		if errors.Is(err, kerr.GroupIDNotFound) {
			return nil
		}
		for partition, stored := range fetched[topic] {
			if stored.At >= 0 {
				committed[partition] = stored.At
			}
		}
		return err
	})
	return committed
}

// Records returns all that a topic holds now, in order within each partition. The
// last record of each must not have been deleted.
func (b *Broker) Records(topic string) (records []*kgo.Record) {
	b.t.Helper()
	unread := b.Ends(topic)
	maps.DeleteFunc(unread, func(_ int32, end int64) bool { return end == 0 })
	client := b.Client(kgo.ConsumeTopics(topic), kgo.KeepControlRecords(), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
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
