package main

import (
	"context"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/tracing/franz"
)

// jumpOnRevoke commits its read position when it loses a partition, and not what it has finished.
func jumpOnRevoke(s *shop, mended bool) {
	client, recorder := s.join(kgo.DisableAutoCommit(), kgo.OnPartitionsRevoked(func(ctx context.Context, client *kgo.Client, _ map[string][]int32) {
		if !mended {
			must(client.CommitUncommittedOffsets(ctx))
		}
	}))
	defer client.Close()
	for batch := range polls(client) {
		for _, order := range batch {
			if s.rebalanceAt(client, order) {
				break // the rest is for the partition's next owner
			}
			s.store(order)
			recorder.Done(order)
			must(client.CommitRecords(ctx, order))
		}
	}
}

// droppedBatch closes its batch when it loses a partition, which releases the orders in it unstored.
func droppedBatch(s *shop, mended bool) {
	var (
		mu       sync.Mutex
		waiting  []*kgo.Record
		client   *kgo.Client
		recorder *franz.Recorder
	)
	closeBatch := func(store bool) {
		mu.Lock()
		defer mu.Unlock()
		if store {
			s.store(waiting...)
			recorder.Done(waiting...)
		}
		must(client.CommitRecords(ctx, waiting...))
		waiting = nil
	}
	client, recorder = s.join(kgo.DisableAutoCommit(), kgo.OnPartitionsRevoked(func(context.Context, *kgo.Client, map[string][]int32) {
		closeBatch(mended)
	}))
	defer client.Close()
	for batch := range polls(client) {
		mu.Lock()
		waiting = append(waiting, batch...)
		mu.Unlock()
		for _, order := range batch {
			s.rebalanceAt(client, order)
		}
		closeBatch(true)
	}
}
