// Package ranges does sums on runs of offsets, at a cost that does not grow with their lengths.
package ranges

import (
	"cmp"
	"container/heap"
	"iter"
	"slices"
	"sort"

	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// Range is the offsets from From up to, but not including, To. Its Label is the caller's.
type Range struct {
	From, To int64
	Label    int32
}

// Len returns the number of offsets.
func (r Range) Len() int64 { return r.To - r.From }

// Labelled returns the same offsets with another label.
func (r Range) Labelled(label int32) Range { return Range{r.From, r.To, label} }

// List is ranges in any order, which may overlap.
type List []Range

// Add appends a range, or joins it to the last if it follows on with the same label.
func (l *List) Add(r Range) {
	if last := len(*l) - 1; last >= 0 && (*l)[last].To == r.From && (*l)[last].Label == r.Label {
		(*l)[last].To = r.To
	} else if r.Len() > 0 {
		*l = append(*l, r)
	}
}

func (l List) sort() { slices.SortFunc(l, func(a, b Range) int { return cmp.Compare(a.From, b.From) }) }

// Union gives each offset the lowest of its labels.
func (l List) Union() Set { return l.UnionBy(func(a, b int32) bool { return a < b }) }

// UnionBy gives each offset the label that wins over its others.
func (l List) UnionBy(wins func(a, b int32) bool) Set {
	var union List
	l.sort()
	begun := Queue{Before: func(a, b Range) bool { return wins(a.Label, b.Label) }}
	for at := int64(0); len(l) > 0 || begun.Len() > 0; {
		if begun.Len() == 0 {
			at = l[0].From
		}
		for ; len(l) > 0 && l[0].From <= at; l = l[1:] {
			begun.Put(l[0])
		}
		best := begun.First()
		if best.To <= at {
			begun.Take()
			continue
		}
		if best.From = at; len(l) > 0 {
			best.To = min(best.To, l[0].From)
		}
		union.Add(best)
		at = best.To
	}
	return Set(union)
}

// Repeated returns the offsets that are in more than one range.
func (l List) Repeated() Set {
	var again List
	var end int64
	l.sort()
	for _, r := range l {
		again.Add(Range{From: r.From, To: min(r.To, end)})
		end = max(end, r.To)
	}
	return again.Union()
}

// Set is ranges that rise and do not overlap.
type Set []Range

// Len returns the number of offsets.
func (s Set) Len() (n int64) {
	for _, r := range s {
		n += r.Len()
	}
	return n
}

// At returns an offset's label, or None if the set lacks it.
func (s Set) At(offset int64) int32 {
	if i := s.endingAbove(offset); i < len(s) && s[i].From <= offset {
		return s[i].Label
	}
	return flat.None
}

// Meets reports whether the set has any offset of r.
func (s Set) Meets(r Range) bool {
	i := s.endingAbove(r.From)
	return i < len(s) && s[i].From < r.To
}

// Covers reports whether the set has every offset of r.
func (s Set) Covers(r Range) bool {
	for _, label := range s.Cut(r) {
		if label == flat.None {
			return false
		}
	}
	return true
}

func (s Set) endingAbove(offset int64) int {
	return sort.Search(len(s), func(i int) bool { return s[i].To > offset })
}

// Cut yields the pieces of r, each with the set's label for it, or None.
func (s Set) Cut(r Range) iter.Seq2[Range, int32] {
	return func(yield func(Range, int32) bool) {
		for i := s.endingAbove(r.From); r.From < r.To; {
			piece, label := r, flat.None
			if i < len(s) && s[i].From <= r.From {
				piece.To, label, i = min(r.To, s[i].To), s[i].Label, i+1
			} else if i < len(s) {
				piece.To = min(r.To, s[i].From)
			}
			if r.From = piece.To; !yield(piece, label) {
				return
			}
		}
	}
}

// Without returns the offsets that other lacks.
func (s Set) Without(other Set) Set {
	var rest List
	for _, r := range s {
		for piece, label := range other.Cut(r) {
			if label == flat.None {
				rest.Add(piece)
			}
		}
	}
	return Set(rest)
}

// Queue hands out the least of its ranges first.
type Queue struct {
	Before func(a, b Range) bool
	items  []Range
}

// Len returns the number of ranges.
func (q *Queue) Len() int { return len(q.items) }

// First returns the least range.
func (q *Queue) First() Range { return q.items[0] }

// Put adds a range.
func (q *Queue) Put(r Range) { heap.Push((*asHeap)(q), r) }

// Take removes the least range.
func (q *Queue) Take() Range { return heap.Pop((*asHeap)(q)).(Range) }

type asHeap Queue

func (h *asHeap) Len() int           { return len(h.items) }
func (h *asHeap) Less(i, j int) bool { return h.Before(h.items[i], h.items[j]) }
func (h *asHeap) Swap(i, j int)      { h.items[i], h.items[j] = h.items[j], h.items[i] }
func (h *asHeap) Push(r any)         { h.items = append(h.items, r.(Range)) }

func (h *asHeap) Pop() any {
	last := h.items[len(h.items)-1]
	h.items = h.items[:len(h.items)-1]
	return last
}
