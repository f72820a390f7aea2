// Package ledger finds the oldest of some numbered things that is not finished.
package ledger

import (
	"cmp"
	"iter"
	"slices"
)

// Ledger holds a value for each open number, in memory that grows only with those.
// The zero Ledger is empty.
type Ledger[T any] struct {
	entries []entry[T] // rising, and the first is open
	closed  int
	// array is what entries was last the whole of, and is used again when they have moved to its end.
	array []entry[T]
}

// fewClosed is how many entries are not worth freeing.
const fewClosed = 4096

type entry[T any] struct {
	number int64
	value  T
	closed bool
}

// Open adds a number that is higher than all before it.
func (l *Ledger[T]) Open(number int64, value T) {
	if count := len(l.entries); count == cap(l.entries) {
		if room := max(16, 2*count); len(l.array) < room || len(l.array) > max(fewClosed, 4*room) {
			l.array = make([]entry[T], room)
		}
		l.entries = l.array[:copy(l.array, l.entries)]
	}
	l.entries = append(l.entries, entry[T]{number: number, value: value})
}

func (l *Ledger[T]) find(number int64) *entry[T] {
	if len(l.entries) == 0 {
		return nil
	}
	at := number - l.entries[0].number // right unless there are gaps
	if at < 0 || at >= int64(len(l.entries)) || l.entries[at].number != number {
		i, found := slices.BinarySearchFunc(l.entries, number, func(e entry[T], n int64) int { return cmp.Compare(e.number, n) })
		if at = int64(i); !found {
			return nil
		}
	}
	if l.entries[at].closed {
		return nil
	}
	return &l.entries[at]
}

// At returns the value of an open number, or nil. It is valid until the ledger changes.
func (l *Ledger[T]) At(number int64) *T {
	if e := l.find(number); e != nil {
		return &e.value
	}
	return nil
}

// Close finishes a number, if it is open.
func (l *Ledger[T]) Close(number int64) {
	e := l.find(number)
	if e == nil {
		return
	}
	e.closed = true
	for l.closed++; len(l.entries) > 0 && l.entries[0].closed; l.closed-- {
		l.entries = l.entries[1:]
	}
	if l.closed > max(fewClosed, len(l.entries)/2) {
		l.entries, l.closed = slices.DeleteFunc(l.entries, func(e entry[T]) bool { return e.closed }), 0
	}
}

// Oldest returns the lowest open number and its value, if there is one.
func (l *Ledger[T]) Oldest() (number int64, value T, found bool) {
	if len(l.entries) == 0 {
		return 0, value, false
	}
	return l.entries[0].number, l.entries[0].value, true
}

// Numbers visits the open ones, rising.
func (l *Ledger[T]) Numbers() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, e := range l.entries {
			if !e.closed && !yield(e.number) {
				return
			}
		}
	}
}
