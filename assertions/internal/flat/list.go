// Package flat has containers for millions of small values. They hold no
// pointer per value, so the garbage collector has nothing to trace, and they
// name values by int32 positions.
package flat

import "iter"

// None is the position of nothing.
const None int32 = -1

const (
	chunkBits = 12
	chunkSize = 1 << chunkBits
)

// List is an array that grows in chunks, so growing never doubles its memory.
// The zero List is empty.
type List[T any] struct {
	chunks [][]T
	// spare is an emptied chunk, taken over from another list.
	spare  []T
	length int32
}

// Len returns the number of values.
func (l *List[T]) Len() int32 { return l.length }

// At returns the value at position i. Append may move it.
func (l *List[T]) At(i int32) *T { return &l.chunks[i>>chunkBits][i&(chunkSize-1)] }

// Append adds a value and returns its position.
func (l *List[T]) Append(value T) int32 {
	last := int(l.length >> chunkBits)
	if last == len(l.chunks) {
		// The first chunk starts empty, so that a short list stays small.
		if l.spare == nil && last > 0 {
			l.spare = make([]T, 0, chunkSize)
		}
		l.chunks, l.spare = append(l.chunks, l.spare), nil
	}
	l.chunks[last] = append(l.chunks[last], value)
	l.length++
	return l.length - 1
}

// All yields each position and value, in order.
func (l *List[T]) All() iter.Seq2[int32, *T] {
	return func(yield func(int32, *T) bool) {
		for i := range l.length {
			if !yield(i, l.At(i)) {
				return
			}
		}
	}
}

// Permute moves the value at order[i] to position i, in place. It uses order up.
func (l *List[T]) Permute(order []int32) {
	for start := range l.length {
		if order[start] == start {
			continue
		}
		first, to := *l.At(start), start
		for order[to] != start {
			from := order[to]
			*l.At(to), order[to] = *l.At(from), to
			to = from
		}
		*l.At(to), order[to] = first, to
	}
}

// DrainInto empties l, calling move for each value in order. It hands its
// chunks on to heir, so that values appended there take no new memory.
func (l *List[T]) DrainInto(heir *List[T], move func(*T)) {
	for c, chunk := range l.chunks {
		for i := range chunk {
			move(&chunk[i])
		}
		heir.spare, l.chunks[c] = chunk[:0], nil
	}
	*l = List[T]{}
}
