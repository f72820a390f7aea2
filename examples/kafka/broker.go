package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const patience = time.Minute

// broker is the example's own client, which owes nothing to the runtime or its spans.
type broker struct {
	client *kgo.Client
	admin  *kadm.Client
	// prefix keeps the example away from other people's topics and groups.
	address, prefix string
	topics, groups  []string
}

func dial(address, prefix string) (*broker, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(address), kgo.MetadataMinAge(100*time.Millisecond), kgo.UnknownTopicRetries(100))
	return &broker{client: client, admin: kadm.NewClient(client), address: address, prefix: prefix}, err
}

func nthOrder(n int) (key string, o order) {
	return fmt.Sprint("order-", n), order{Items: 1 + n%3, Cents: 100 + n%900}
}

func (b *broker) fill(ctx context.Context, count int, partitions int32) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, topic := range []string{b.prefix + "orders", b.prefix + "billed"} {
		if _, err := b.admin.CreateTopic(ctx, partitions, -1, nil, topic); err != nil {
			return err
		}
		b.topics = append(b.topics, topic)
	}
	var records []*kgo.Record
	for n := range count {
		key, o := nthOrder(n)
		value, _ := json.Marshal(o) // numbers cannot fail
		records = append(records, &kgo.Record{Topic: b.prefix + "orders", Key: []byte(key), Value: value})
	}
	return b.client.ProduceSync(ctx, records...).FirstErr()
}

// adapt points a topology file at this broker, and notes its groups.
func (b *broker) adapt(file []byte) []byte {
	text := strings.NewReplacer("127.0.0.1:9092", b.address, "topic: ", "topic: "+b.prefix, "group: ", "group: "+b.prefix).Replace(string(file))
	for _, match := range regexp.MustCompile(`group: ([\w.-]+)`).FindAllStringSubmatch(text, -1) {
		b.groups = append(b.groups, match[1])
	}
	return []byte(text)
}

func (b *broker) showOffsets() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, group := range b.groups {
		committed, err := b.admin.FetchOffsets(ctx, group)
		if err != nil {
			return err
		}
		var sum int64
		committed.Each(func(o kadm.OffsetResponse) { sum += max(o.At, 0) })
		fmt.Printf("The broker says: group %s has committed %d of %d orders.\n", group, sum, *count)
	}
	return nil
}

// checkBills fails unless each order has its right bill in the output topic.
func (b *broker) checkBills(count int) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	topic, written := b.prefix+"billed", 0
	ends, err := b.admin.ListEndOffsets(ctx, topic)
	if err = errors.Join(err, ends.Error()); err != nil {
		return err
	}
	ends.Each(func(end kadm.ListedOffset) { written += int(end.Offset) })
	bills := map[[2]string]bool{}
	b.client.AddConsumeTopics(topic)
	for read := 0; read < written; {
		fetches := b.client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return err
		}
		for record := range fetches.RecordsAll() {
			bills[[2]string{string(record.Key), string(record.Value)}], read = true, read+1
		}
	}
	for n := range count {
		if key, o := nthOrder(n); !bills[[2]string{key, o.bill()}] {
			return fmt.Errorf("topic %s has no bill for %s", topic, key)
		}
	}
	fmt.Printf("The broker says: topic %s has the bill of each of the %d orders, and %d repeats.\n", topic, count, written-count)
	return nil
}

func (b *broker) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if len(b.topics) > 0 {
		b.client.PurgeTopicsFromClient(b.topics...)
		if _, err := b.admin.DeleteTopics(ctx, b.topics...); err != nil { // the groups' offsets go with them
			fmt.Fprintf(os.Stderr, "kafka: cannot delete the topics %q: %v\n", b.topics, err)
		}
	}
	b.client.Close()
}
