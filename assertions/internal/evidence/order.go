package evidence

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// takeSpans moves a process's spans to the end of r.Spans, in order and each once.
func (r *Run) takeSpans(p *Process) {
	p.arrivals.Permute(r.sortedOrder(&p.arrivals))
	p.shapeKeys, p.shapes = flat.Texts{}, nil
	first := r.Spans.Len()
	p.arrivals.DrainInto(&r.Spans, func(span *Span) {
		if r.Spans.Len() > first && span.Seq == p.lastSeq {
			previous := r.Span(r.Spans.Len() - 1)
			if r.compare(previous, span) == 0 {
				// A twin may have come through Jaeger; NoTime loses to any time.
				previous.End = min(previous.End, span.End)
				return
			}
			if span.Seq > 0 {
				previous.SharesSeq, span.SharesSeq = true, true
				p.sharedSeqs++
			}
		}
		p.advanceTo(span.Seq)
		r.Spans.Append(*span)
	})
	p.Spans = int(r.Spans.Len() - first)
}

// sortedOrder sorts by counting, into about as many buckets as there are spans,
// however large their numbers. Only spans that share a bucket are compared.
func (r *Run) sortedOrder(spans *flat.List[Span]) []int32 {
	var highest int64
	for _, span := range spans.All() {
		highest = max(highest, span.Seq)
	}
	shift := max(0, bits.Len64(uint64(highest))-bits.Len32(uint32(spans.Len())))
	ends := make([]int32, highest>>shift+2)
	for _, span := range spans.All() {
		ends[span.Seq>>shift+1]++
	}
	for bucket := range ends[1:] {
		ends[bucket+1] += ends[bucket]
	}
	order := make([]int32, spans.Len())
	for i, span := range spans.All() {
		order[ends[span.Seq>>shift]] = i
		ends[span.Seq>>shift]++
	}
	var start int32
	for _, end := range ends {
		if end-start > 1 {
			slices.SortFunc(order[start:end], func(a, b int32) int { return r.compare(spans.At(a), spans.At(b)) })
		}
		start = end
	}
	return order
}

// compare orders the spans of a process by number and then by content, never
// by arrival. It returns 0 for one span seen twice.
func (r *Run) compare(a, b *Span) int {
	if a.Seq != b.Seq {
		return cmp.Compare(a.Seq, b.Seq)
	}
	traceA, traceB := r.traces.At(a.trace), r.traces.At(b.trace)
	return cmp.Or(
		cmp.Compare(a.ID, b.ID),
		bytes.Compare(traceA[:], traceB[:]),
		cmp.Compare(a.ParentID, b.ParentID),
		cmp.Compare(a.Value, b.Value),
		cmp.Compare(a.rest, b.rest),
		cmp.Compare(r.Shapes[a.Shape].key, r.Shapes[b.Shape].key),
		cmp.Compare(min(a.Text, 0), min(b.Text, 0)), // no text is not an empty text
		bytes.Compare(r.texts.At(a.Text), r.texts.At(b.Text)),
	)
}
