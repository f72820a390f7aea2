package evidence

import (
	"slices"
	"sync"

	"github.com/stormproof/stormproof/assertions/internal/flat"
	"github.com/stormproof/stormproof/assertions/internal/parallel"
)

// smallTrace is the most spans that are searched one by one.
const smallTrace = 16

// idIndex finds spans by their ids, trace by trace. Traces are numbered as they
// arrived, so neighbours in the index are neighbours in the run, and in the cache.
type idIndex struct {
	spans *columns
	// members has the spans of each trace in order, from starts[trace] to starts[trace+1].
	members, starts []int32
	// slots has a hash table for each trace that is not small, at twice those positions.
	// A slot is a span plus one.
	slots []int32

	mu sync.Mutex
	// clashing lists the spans whose ids another has too.
	clashing []int32
}

// resolveIDs finds the span for each parent id and link. It skips different
// spans with the same ids, since either could be the true one.
func (r *Run) resolveIDs() {
	index := newIDIndex(&r.spans, r.traces.Len())
	r.parents = make([]int32, r.Len())
	parallel.Ranges(r.Len(), func(from, to int32) {
		// Each trace goes with the range in which its members begin.
		first, _ := slices.BinarySearch(index.starts, from)
		for trace := int32(first); index.starts[trace] < to; trace++ {
			index.resolveTrace(trace, r.parents)
		}
	})
	r.linked = make([]int32, r.links.Len())
	parallel.Ranges(r.links.Len(), func(from, to int32) {
		for i := from; i < to; i++ {
			r.linked[i] = index.find(*r.links.At(i))
		}
	})
	for _, i := range index.clashing {
		r.ops[i] = Skipped
		r.Shape(i).Process.sharesIDs = true
	}
}

func newIDIndex(spans *columns, traces int32) *idIndex {
	x := &idIndex{spans: spans, members: make([]int32, spans.trace.Len())}
	// Filling members moves each trace's count down by one place, to where it belongs.
	next := flat.Zeros[int32](int(traces) + 2)
	for _, chunk := range spans.trace.Chunks() {
		for _, trace := range chunk {
			next[trace+2]++
		}
	}
	if slices.Max(next) > smallTrace {
		x.slots = make([]int32, 2*len(x.members))
	}
	for i := range next[1:] {
		next[i+1] += next[i]
	}
	for first, chunk := range spans.trace.Chunks() {
		for i, trace := range chunk {
			x.members[next[trace+1]] = first + int32(i)
			next[trace+1]++
		}
	}
	x.starts = next[:traces+1]
	return x
}

func (x *idIndex) membersOf(trace int32) []int32 { return x.members[x.starts[trace]:x.starts[trace+1]] }

func (x *idIndex) resolveTrace(trace int32, parents []int32) {
	members := x.membersOf(trace)
	if len(members) <= smallTrace {
		x.resolveSmall(members, parents)
		return
	}
	for _, i := range members {
		if slot := x.slot(trace, *x.spans.id.At(i)); *slot == 0 {
			*slot = i + 1
		} else {
			x.clash(*slot-1, i)
		}
	}
	for _, i := range members {
		parents[i] = x.find(Ref{*x.spans.parentID.At(i), uint64(trace)})
	}
}

func (x *idIndex) resolveSmall(members []int32, parents []int32) {
	var room [smallTrace]uint64
	ids := room[:len(members)]
	for k, i := range members {
		ids[k] = *x.spans.id.At(i)
		if twin := slices.Index(ids[:k], ids[k]); twin >= 0 {
			x.clash(members[twin], i)
		}
	}
	for _, i := range members {
		parent := None
		if id := *x.spans.parentID.At(i); id != 0 {
			if k := slices.Index(ids, id); k >= 0 {
				parent = members[k]
			}
		}
		parents[i] = parent
	}
}

func (x *idIndex) clash(one, other int32) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.clashing = append(x.clashing, one, other)
}

// slot returns where an id is, or would be, in the table of a trace that is not small.
func (x *idIndex) slot(trace int32, id uint64) *int32 {
	table := x.slots[2*int(x.starts[trace]) : 2*int(x.starts[trace+1])]
	at := int(flat.Hash(id) >> 32 * uint64(len(table)) >> 32)
	for table[at] != 0 && *x.spans.id.At(table[at] - 1) != id {
		if at++; at == len(table) {
			at = 0
		}
	}
	return &table[at]
}

// find returns the first span with these ids, or None. Its trace must have been resolved.
func (x *idIndex) find(ref Ref) int32 {
	if !ref.Exists() {
		return None
	}
	members := x.membersOf(int32(ref.trace))
	if len(members) > smallTrace {
		return *x.slot(int32(ref.trace), ref.id) - 1
	}
	for _, i := range members {
		if *x.spans.id.At(i) == ref.id {
			return i
		}
	}
	return None
}
