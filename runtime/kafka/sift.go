package kafka

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
)

// suspect takes a refused write. A broker refuses a whole batch, and franz-go then fails all that
// waits for the partition. Failing those too would use up sound messages' attempts, replay after replay.
func (b *bolt) suspect(w *write) {
	b.mu.Lock()
	b.suspects = append(b.suspects, w)
	b.mu.Unlock()
	select {
	case b.suspected <- struct{}{}:
	default:
	}
}

func (b *bolt) siftSuspects() {
	for {
		select {
		case <-b.suspected:
		case <-b.sifter.Context().Done():
			return
		}
		b.mu.Lock()
		suspects := b.suspects
		b.suspects = nil
		b.mu.Unlock()
		b.sift(suspects)
	}
}

// sift writes in ever smaller groups, and fails only a record that is refused alone.
func (b *bolt) sift(writes []*write) {
	var refused []*write
	for i, err := range b.writeTogether(writes) {
		if isRefusal(err) && len(writes) > 1 {
			refused = append(refused, writes[i])
		} else {
			b.answer(writes[i], err)
		}
	}
	for half := range slices.Chunk(refused, max(1, (len(refused)+1)/2)) {
		b.sift(half)
	}
}

// writeTogether returns each write's result, or nothing once the bolt is closed.
func (b *bolt) writeTogether(writes []*write) []error {
	results, answered := make([]error, len(writes)), make(chan struct{}, len(writes))
	for i, w := range writes {
		b.sifter.Produce(b.task.Context(), w.record(), func(_ *kgo.Record, err error) {
			results[i] = err
			answered <- struct{}{}
		})
	}
	for range writes {
		select {
		case <-answered:
		case <-b.sifter.Context().Done():
			return nil
		}
	}
	return results
}
