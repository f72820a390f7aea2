package view

import (
	"cmp"
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// shortlist is the tops of trees that are worth showing for one reason.
type shortlist struct {
	reason string
	tops   []int32
}

func (s shortlist) isOrdinary() bool { return s.reason == "slowest" || s.reason == "first" }

// shortlists returns up to size trees for each reason, the most telling reason first.
func (f *forest) shortlists(size int, tops iter.Seq[int32]) []shortlist {
	reasons := []string{"failed", "timed out", "unsettled", "abandoned", "rejected", "replayed", "slowest", "first"}
	lists := map[string]*best{}
	for _, reason := range reasons {
		lists[reason] = &best{size: size}
	}
	slowest, first := lists["slowest"], lists["first"]
	for root := range f.roots() {
		began, settle := f.End(root), f.EmitAt(root).Settle
		if settle == none {
			lists["unsettled"].offer(root, began)
		} else if outcome := f.Shape(settle).Word; outcome != evidence.Acked {
			lists[outcomeText(string(outcome))].offer(root, began)
		} else if took, timed := f.Between(root, settle); timed {
			slowest.offer(root, -took.Microseconds())
		}
		if f.EmitAt(root).Rejected {
			lists["rejected"].offer(root, began)
		}
		if attempts := f.AttemptsOf(root); len(attempts) > 1 && attempts[0] == root {
			lists["replayed"].offer(root, began)
		}
	}
	for top := range tops {
		first.offer(top, f.End(top))
	}
	var chosen []shortlist
	for _, reason := range reasons {
		chosen = append(chosen, shortlist{reason, lists[reason].spans()})
	}
	return chosen
}

// best keeps the spans with the lowest ranks, in memory for twice their number.
type best struct {
	size    int
	entries []ranked
	// full is set once the first size entries are sorted.
	full bool
}

type ranked struct {
	rank int64
	span int32
}

func (b *best) offer(span int32, rank int64) {
	if b.full && rank > b.entries[b.size-1].rank {
		return
	}
	if b.entries = append(b.entries, ranked{rank, span}); len(b.entries) >= 2*b.size {
		b.trim()
	}
}

func (b *best) trim() {
	slices.SortFunc(b.entries, func(x, y ranked) int { return cmp.Or(cmp.Compare(x.rank, y.rank), cmp.Compare(x.span, y.span)) })
	if b.full = len(b.entries) >= b.size; b.full {
		b.entries = b.entries[:b.size]
	}
}

func (b *best) spans() (spans []int32) {
	b.trim()
	for _, entry := range b.entries {
		spans = append(spans, entry.span)
	}
	return spans
}
