package main

import (
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// autocommit hands orders to the background, while the client commits all that was polled.
func autocommit(s *shop, mended bool) {
	opts := []kgo.Opt{kgo.AutoCommitInterval(100 * time.Millisecond)}
	if mended {
		opts = append(opts, kgo.AutoCommitMarks())
	}
	client, recorder := s.join(opts...)
	defer client.Close()
	queue := make(chan *kgo.Record, orders)
	var background sync.WaitGroup
	background.Go(func() {
		for order := range queue {
			if order.Offset == unlucky {
				s.dawdle(unlucky)
			}
			s.store(order)
			recorder.Done(order)
			client.MarkCommitRecords(order) // does nothing without AutoCommitMarks
		}
	})
	for batch := range polls(client) {
		for _, order := range batch {
			queue <- order
		}
	}
	close(queue)
	background.Wait()
}

// sideBySide has each handler mark its own order, and a mark covers all below it.
func sideBySide(s *shop, mended bool) {
	client, recorder := s.join(kgo.AutoCommitMarks())
	defer client.Close()
	for batch := range polls(client) {
		var handlers sync.WaitGroup
		for _, order := range batch {
			handlers.Go(func() {
				for s.tryToStore(order) != nil {
					if !mended {
						return // unmarked, in the hope that it will come again
					}
				}
				recorder.Done(order)
				if !mended {
					client.MarkCommitRecords(order)
				}
			})
		}
		if handlers.Wait(); mended {
			client.MarkCommitRecords(batch...)
		}
	}
}

// commitOnRead commits in the call that reads.
func commitOnRead(s *shop, mended bool) {
	client, recorder := s.join(kgo.DisableAutoCommit())
	defer client.Close()
	for batch := range polls(client) {
		if !mended {
			must(client.CommitRecords(ctx, batch...))
		}
		s.store(batch...)
		recorder.Done(batch...)
		if mended {
			must(client.CommitRecords(ctx, batch...))
		}
	}
}

// skipFailed leaves a failed order uncommitted, and commits the next.
func skipFailed(s *shop, mended bool) {
	client, recorder := s.join(kgo.DisableAutoCommit())
	defer client.Close()
	for batch := range polls(client) {
		for _, order := range batch {
			if err := s.tryToStore(order); err == nil {
				recorder.Done(order)
			} else if mended {
				recorder.Reject(order, err.Error()) // a real service would first write a dead letter
			} else {
				continue
			}
			must(client.CommitRecords(ctx, order))
		}
	}
}

// racingCommits leaves one commit to another goroutine, and later ones overtake it.
func racingCommits(s *shop, mended bool) {
	client, recorder := s.join(kgo.DisableAutoCommit())
	defer client.Close()
	var commits sync.WaitGroup
	for batch := range polls(client) {
		s.store(batch...)
		recorder.Done(batch...)
		if mended || batch[0].Offset != unlucky/10*10 {
			must(client.CommitRecords(ctx, batch...))
			continue
		}
		commits.Go(func() {
			s.dawdle(orders)
			must(client.CommitRecords(ctx, batch...))
		})
	}
	commits.Wait()
}

// batchingStep marks an order when the next step has taken it, which only puts it in a batch.
func batchingStep(s *shop, mended bool) {
	client, recorder := s.join(kgo.AutoCommitMarks())
	defer client.Close()
	var waiting []*kgo.Record
	for batch := range polls(client) {
		if waiting = append(waiting, batch...); !mended {
			client.MarkCommitRecords(batch...)
		}
		if len(waiting) == orders/2 {
			s.store(waiting...)
			recorder.Done(waiting...)
			client.MarkCommitRecords(waiting...)
			waiting = nil
		}
		must(client.CommitMarkedOffsets(ctx))
	}
}
