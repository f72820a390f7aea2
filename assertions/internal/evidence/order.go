package evidence

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// takeSpans moves a process's spans to the end of the run's, in order and each once.
func (r *Run) takeSpans(p *Process) {
	var order []int32
	p.first, p.lastSeq, p.absent, p.gaps = r.Len(), p.through, p.absentBefore, slices.Clone(p.gapsBefore)
	if old := int32(len(p.roles)); countsOn(&p.arrivals.seq, old, p.through) {
		p.lastSeq += int64(p.arrivals.seq.Len() - old)
	} else {
		order = r.withoutTwins(p, r.sortedOrder(&p.arrivals, old, p.through))
	}
	if order != nil || p.through > 0 {
		p.seqs.Take(&p.arrivals.seq, order)
	}
	r.spans.take(&p.arrivals, order)
	p.held, p.arrivals = r.Len()-p.first, columns{}
	p.Spans = p.retired + int(p.held)
}

// orderOfPile sorts spans whose numbers are just those that follow last, as in a
// journal's records, and leaves any others as they are. It reuses order's memory.
func orderOfPile(order []int32, spans []span, last int64) []int32 {
	order = slices.Grow(order[:0], len(spans))[:len(spans)]
	for i := range order {
		order[i] = None
	}
	for i := range spans {
		at := uint64(spans[i].seq - 1 - last)
		if at >= uint64(len(order)) || order[at] != None {
			return inOrder(order, len(spans))
		}
		order[at] = int32(i)
	}
	return order
}

func inOrder(order []int32, n int) []int32 {
	for order = order[:0]; len(order) < n; {
		order = append(order, int32(len(order)))
	}
	return order
}

// countsOn reports whether the numbers after the first few are just those that follow last.
func countsOn(seqs *flat.List[int64], few int32, last int64) bool {
	for first, chunk := range seqs.Chunks() {
		for k, seq := range chunk {
			if i := first + int32(k); i >= few && seq != last+int64(i-few)+1 {
				return false
			}
		}
	}
	return true
}

// withoutTwins also notes the gaps in the numbering, and the numbers that are shared.
func (r *Run) withoutTwins(p *Process, order []int32) []int32 {
	spans, kept := &p.arrivals, order[:0]
	for _, i := range order {
		seq := *spans.seq.At(i)
		if int(i) < len(p.roles) {
			kept = append(kept, i)
			continue
		}
		if len(kept) > 0 && seq == p.lastSeq {
			previous := kept[len(kept)-1]
			if r.compare(spans, previous, i) == 0 {
				// A twin may have come through Jaeger; NoTime loses to any time.
				*spans.end.At(previous) = min(*spans.end.At(previous), *spans.end.At(i))
				continue
			}
			if position := r.Len() + int32(len(kept)); seq > 0 {
				if r.sharesSeq == nil {
					r.sharesSeq = map[int32]bool{}
				}
				r.sharesSeq[position-1], r.sharesSeq[position] = true, true
				p.sharedSeqs++
			}
		}
		p.advanceTo(seq)
		kept = append(kept, i)
	}
	return kept
}

// sortedOrder sorts by counting, into about as many buckets as there are spans,
// however large their numbers. Only spans that share a bucket are compared. The first few are in order, and go up to last.
func (r *Run) sortedOrder(spans *columns, few int32, last int64) []int32 {
	seqs := &spans.seq
	var highest int64
	for _, seq := range seqs.All() {
		highest = max(highest, *seq-last)
	}
	shift := max(0, bits.Len64(uint64(highest))-bits.Len32(uint32(seqs.Len())))
	ends := flat.Zeros[int32](int(highest>>shift) + 2)
	for _, seq := range seqs.All() {
		ends[max(*seq-last, 0)>>shift+1]++
	}
	for bucket := range ends[1:] {
		ends[bucket+1] += ends[bucket]
	}
	order := make([]int32, seqs.Len())
	for i, seq := range seqs.All() {
		bucket := max(*seq-last, 0) >> shift
		order[ends[bucket]] = i
		ends[bucket]++
	}
	start := few
	for _, end := range ends {
		if end-start > 1 {
			slices.SortFunc(order[start:end], func(a, b int32) int { return r.compare(spans, a, b) })
		}
		start = end
	}
	return order
}

// compare orders the spans of a process by number and then by content, never
// by arrival. It returns 0 for one span seen twice.
func (r *Run) compare(spans *columns, i, j int32) int {
	if bySeq := cmp.Compare(*spans.seq.At(i), *spans.seq.At(j)); bySeq != 0 {
		return bySeq
	}
	a, b := spans.unnumbered(i), spans.unnumbered(j)
	traceA, traceB := r.traces.At(a.trace), r.traces.At(b.trace)
	return cmp.Or(
		cmp.Compare(a.id, b.id),
		bytes.Compare(traceA[:], traceB[:]),
		cmp.Compare(a.parentID, b.parentID),
		cmp.Compare(a.value, b.value),
		cmp.Compare(a.rest, b.rest),
		cmp.Compare(r.Shapes[a.shape].key, r.Shapes[b.shape].key),
		cmp.Compare(min(a.text, 0), min(b.text, 0)), // no text is not an empty text
		bytes.Compare(r.texts.At(a.text), r.texts.At(b.text)),
	)
}
