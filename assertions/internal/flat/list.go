// Package flat has containers for millions of small values. They hold no
// pointer per value, so the garbage collector has nothing to trace, and they
// name values by int32 positions.
package flat

import (
	"iter"
	"slices"
)

// None is the position of nothing.
const None int32 = -1

const (
	chunkBits = 13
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

// From returns the values from position i to the end of its chunk.
func (l *List[T]) From(i int32) []T { return l.chunks[i>>chunkBits][i&(chunkSize-1):] }

// Append adds a value and returns its position.
func (l *List[T]) Append(value T) int32 {
	last := int(l.length >> chunkBits)
	if last == len(l.chunks) {
		l.addChunk()
	}
	l.chunks[last] = append(l.chunks[last], value)
	l.length++
	return l.length - 1
}

func (l *List[T]) addChunk() {
	// The first chunk starts empty, so that a short list stays small.
	if l.spare == nil && len(l.chunks) > 0 {
		l.spare = make([]T, 0, chunkSize)
	}
	l.chunks, l.spare = append(l.chunks, l.spare), nil
}

// Extend adds n values, or as many as the last chunk holds, and returns them for the caller to set.
func (l *List[T]) Extend(n int) []T {
	last := int(l.length >> chunkBits)
	if last == len(l.chunks) {
		l.addChunk()
	}
	used := len(l.chunks[last])
	n = min(n, chunkSize-used)
	l.chunks[last] = slices.Grow(l.chunks[last], n)[:used+n]
	l.length += int32(n)
	return l.chunks[last][used:]
}

// Chunks yields the values in pieces, each with the position of its first.
func (l *List[T]) Chunks() iter.Seq2[int32, []T] {
	return func(yield func(int32, []T) bool) {
		for c, chunk := range l.chunks {
			if !yield(int32(c)<<chunkBits, chunk) {
				return
			}
		}
	}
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

// Take empties from. It appends the values at the positions in order or, if that
// is nil, all: then it reuses their chunks, and takes no new memory.
func (l *List[T]) Take(from *List[T], order []int32) {
	if order == nil {
		for _, chunk := range from.chunks {
			for rest := chunk; len(rest) > 0; {
				rest = rest[copy(l.Extend(len(rest)), rest):]
			}
			l.spare = chunk[:0]
		}
	}
	for len(order) > 0 {
		room := l.Extend(len(order))
		for i := range room {
			room[i] = *from.At(order[i])
		}
		order = order[len(room):]
	}
	*from = List[T]{}
}

// Pool has the chunks of lists that are done with.
type Pool[T any] struct{ chunks [][]T }

// Recycle empties the lists. Their chunks replace those in the pool, for which there was no need.
func (p *Pool[T]) Recycle(lists ...*List[T]) {
	p.chunks = nil
	for _, l := range lists {
		for _, chunk := range l.chunks {
			if cap(chunk) >= chunkSize {
				p.chunks = append(p.chunks, chunk[:0])
			}
		}
		*l = List[T]{}
	}
}

// Extend is that of the list, with a chunk from the pool if it needs one.
func (p *Pool[T]) Extend(l *List[T], n int) []T {
	if last := len(p.chunks) - 1; last >= 0 && l.length > 0 && l.length%chunkSize == 0 {
		l.spare, p.chunks = p.chunks[last], p.chunks[:last]
	}
	return l.Extend(n)
}

// Zeros is make, for an array that is read before it is written. The system would
// otherwise fault on each fresh page twice.
func Zeros[T any](n int) []T {
	values := make([]T, n)
	clear(values)
	return values
}
