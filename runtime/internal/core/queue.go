package core

import "sync"

// queue hands items over from any goroutine to one, a batch at a time. Adding never blocks.
type queue[T any] struct {
	wake chan struct{}

	mu    sync.Mutex
	items []T
}

// add leaves it to the caller to nudge wake.
func (q *queue[T]) add(items ...T) {
	q.mu.Lock()
	q.items = append(q.items, items...)
	q.mu.Unlock()
}

// swap takes all items, and gives the queue the memory of the last ones.
func (q *queue[T]) swap(last []T) []T {
	clear(last)
	q.mu.Lock()
	defer q.mu.Unlock()
	items := q.items
	q.items = last[:0]
	return items
}

func (q *queue[T]) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items) == 0
}

// nudge wakes whoever waits on a channel of capacity 1.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
