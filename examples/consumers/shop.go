package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/tracing/franz"
)

const (
	topic, group = "orders", "billing"
	orders       = 100
	// unlucky is the offset of the order that is slow, or fails, or meets a rebalance.
	unlucky = 54
)

var ctx = context.Background()

// shop is the world around a consumer. Its mishaps wait for events, not for
// clocks, so every run ends alike.
type shop struct {
	dir    string
	broker *kfake.Cluster

	mu                 sync.Mutex
	stored             map[int64]bool
	failed, rebalanced bool
}

func openShop(dir string) *shop {
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topic))
	must(err)
	producer, err := kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.DefaultProduceTopic(topic))
	must(err)
	defer producer.Close()
	var all []*kgo.Record
	for n := range orders {
		all = append(all, kgo.StringRecord(fmt.Sprint("order ", n)))
	}
	must(producer.ProduceSync(ctx, all...).FirstErr())
	return &shop{dir: dir, broker: broker, stored: map[int64]bool{}}
}

// join makes a recorded member of the group. Its balancer revokes every partition in a rebalance.
func (s *shop) join(opts ...kgo.Opt) (*kgo.Client, *franz.Recorder) {
	client, recorder, err := franz.NewClient(s.dir, append(opts,
		kgo.SeedBrokers(s.broker.ListenAddrs()...), kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic),
		kgo.Balancers(kgo.RangeBalancer()), kgo.FetchMaxWait(100*time.Millisecond))...)
	must(err)
	return client, recorder
}

// polls yields ten orders at a time, up to the last.
func polls(client *kgo.Client) iter.Seq[[]*kgo.Record] {
	return func(yield func([]*kgo.Record) bool) {
		for {
			fetches := client.PollRecords(ctx, 10)
			must(fetches.Err())
			if batch := fetches.Records(); len(batch) > 0 && (!yield(batch) || batch[len(batch)-1].Offset == orders-1) {
				return
			}
		}
	}
}

func (s *shop) store(batch ...*kgo.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, order := range batch {
		s.stored[order.Offset] = true
	}
}

// tryToStore fails once, at the unlucky order.
func (s *shop) tryToStore(order *kgo.Record) error {
	if order.Offset == unlucky && !s.failed {
		s.failed = true
		return errors.New("the card was declined")
	}
	s.store(order)
	return nil
}

// rebalanceAt has the group rebalance once, at the unlucky order, and reports whether it did.
func (s *shop) rebalanceAt(client *kgo.Client, order *kgo.Record) bool {
	if order.Offset != unlucky || s.rebalanced {
		return false
	}
	s.rebalanced = true
	_, before := client.GroupMetadata()
	client.ForceRebalance()
	await(func() bool { _, now := client.GroupMetadata(); return now > before })
	return true
}

// dawdle returns once the broker has a commit of at least this offset.
func (s *shop) dawdle(offset int64) { await(func() bool { return s.committed() >= offset }) }

func (s *shop) committed() int64 { return s.broker.GroupInfo(group).Commits[topic][0].Offset }

func await(condition func() bool) {
	for !condition() {
		time.Sleep(time.Millisecond)
	}
}
