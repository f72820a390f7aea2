package evidence

import (
	"hash/maphash"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// recent has a little of each of the last spans that a window has gone through, to tell a twin, a clash and a latecomer.
type recent struct {
	rows  []row
	count int
	// forgot is set once some are no longer here.
	forgot bool
}

// row is spans of one process whose numbers follow each other.
type row struct {
	process *Process
	first   int64
	// keys stand for their ids, and prints for the rest of their content.
	keys   []uint64
	prints []uint32
	shapes []int32
}

var textSeed = maphash.MakeSeed()

func hashOfTrace(id [16]byte) uint64 { return flat.Hash(id) }

func (r *Run) keyOf(ref Ref) uint64 { return ref.id ^ r.traceHashes[ref.trace] }

func printOf(s *span, text uint64) uint32 {
	return uint32(mix(s.parentID+text, s.value) + uint64(s.rest) + uint64(s.shape)*0x9e3779b1)
}

func (r *Run) hashTraces() {
	r.traceHashes = slices.Grow(r.traceHashes[:0], int(r.traces.Len()))
	for trace := range r.traces.Len() {
		r.traceHashes = append(r.traceHashes, hashOfTrace(r.traces.At(trace)))
	}
}

// TextHash stands for span i's text in any window.
func (r *Run) TextHash(i int32) uint64 { return r.hashOfText(r.TextNumber(i)) }

func (r *Run) hashOfText(text int32) uint64 {
	if text == None {
		return 0
	}
	return maphash.Bytes(textSeed, r.texts.At(text))
}

// remember takes the spans that this window has gone through.
func (r *Run) remember() {
	if !r.Windowed() {
		r.hashTraces()
	}
	for _, p := range r.Processes {
		from, horizon := p.Unread(), p.horizon
		n := int(min(horizon-from, p.unbroken))
		if r.recent.forgot = r.recent.forgot || n < int(horizon-from); n == 0 {
			continue
		}
		added := row{p, p.through + 1, make([]uint64, n), make([]uint32, n), make([]int32, n)}
		for k := range n {
			i := from + int32(k)
			s := span{parentID: *r.spans.parentID.At(i), value: *r.spans.value.At(i), rest: uint32(*r.spans.rest.At(i)), shape: *r.spans.shape.At(i)}
			added.keys[k], added.prints[k], added.shapes[k] = r.keyOf(r.refOf(i)), printOf(&s, r.TextHash(i)), s.shape
		}
		r.recent.rows, r.recent.count = append(r.recent.rows, added), r.recent.count+n+rowCost
	}
	for rows := r.recent.rows; len(rows) > 0 && r.recent.count-len(rows[0].keys)-rowCost >= r.recall; rows = r.recent.rows {
		r.recent.count, r.recent.forgot = r.recent.count-len(rows[0].keys)-rowCost, true
		r.recent.rows = slices.Delete(rows, 0, 1)
	}
}

// rowCost is a row's own size, in spans.
const rowCost = 8

func (r *Run) refOf(i int32) Ref { return Ref{r.IDOf(i), uint64(*r.spans.trace.At(i))} }

// checkTwin takes a span whose number an earlier window has gone through.
func (r *Run) checkTwin(p *Process, s *span) {
	for i := len(r.recent.rows) - 1; i >= 0; i-- {
		if row := &r.recent.rows[i]; row.process == p && row.first <= s.seq && s.seq-row.first < int64(len(row.keys)) {
			if at := s.seq - row.first; row.keys[at] != s.id^hashOfTrace(r.traces.At(s.trace)) || row.prints[at] != printOf(s, r.hashOfText(s.text)) {
				r.Blur(BlurClash)
			}
			return
		}
	}
	r.Blur(BlurOldNumber)
}

// meetRecent holds the spans that are not judged against those that have left the window.
func (r *Run) meetRecent() {
	r.hashTraces()
	r.afterRetired = map[int32]bool{}
	// A span is in question if its cause is absent, and each new one for its own ids.
	orphans, filter := map[uint64][]int32{}, newFilter(int(r.Len()))
	for _, p := range r.Processes {
		from, end := p.Unread(), p.End()
		for i := p.first; i < end; i++ {
			if i >= from {
				filter.add(r.keyOf(r.refOf(i)))
			}
			if op := r.ops[i]; r.roles[i] != Unjudged {
				continue
			} else if needsParent(op) {
				r.meetCause(i, r.ParentRef(i), *r.parents.At(i), orphans)
			} else if op == Emit {
				for ref, anchor := range r.Anchors(i) {
					r.meetCause(i, ref, anchor, orphans)
				}
			}
		}
	}
	for key := range orphans {
		filter.add(key)
	}
	var hits []uint64
	for n := range r.recent.rows {
		row := &r.recent.rows[n]
		for k, key := range row.keys {
			if !filter.has(key) {
				continue
			}
			hits = append(hits, key)
			for _, i := range orphans[key] {
				r.takeLatecomer(i, r.Shapes[row.shapes[k]], row.first+int64(k))
			}
		}
	}
	r.findClashes(hits)
	for _, spans := range orphans {
		r.mayLackCause = r.mayLackCause || r.recent.forgot && slices.ContainsFunc(spans, func(i int32) bool { return !r.afterRetired[i] })
	}
}

func (r *Run) meetCause(i int32, ref Ref, cause int32, orphans map[uint64][]int32) {
	switch {
	case cause != None && r.roles[cause] != Unjudged:
		r.takeLatecomer(i, r.Shape(cause), r.Seq(cause))
	case cause == None && ref.Exists():
		orphans[r.keyOf(ref)] = append(orphans[r.keyOf(ref)], i)
	}
}

// takeLatecomer takes a span whose cause was judged without it. A sender may give up a copy long
// after that arrived, if no credit came for it, and that changes nothing.
func (r *Run) takeLatecomer(i int32, cause *Shape, causeSeq int64) {
	r.afterRetired[i] = true
	drop, p := r.Shape(i), cause.Process
	if r.ops[i] == Drop && drop.Word != Moved && cause.Op == Emit && p == drop.Process && slices.Contains(cause.Targets, drop.Task) && (drop.Word == Link || !p.EndedCleanly()) {
		if before := p.first + p.search(r, causeSeq) - 1; before >= p.first && r.AssignmentAt(before).Host(drop.Task) != p {
			return
		}
	}
	if r.Blur(BlurLate); cause.Op == Emit && (r.ops[i] == Transfer || r.ops[i] == Drop) && !slices.Contains(cause.Targets, drop.Task) {
		r.Blur(BlurRegrouped) // the targets may have been cut short
	}
}

// AfterRetired reports whether the cause of span i was judged without it.
func (r *Run) AfterRetired(i int32) bool { return r.afterRetired[i] }

// findClashes takes the keys of recent spans that a new one may have too.
func (r *Run) findClashes(keys []uint64) {
	filter := newFilter(4 * len(keys))
	for _, key := range keys {
		filter.add(key >> 24)
	}
	suspects := map[uint64]bool{}
	for _, p := range r.Processes {
		for i := p.Unread(); i < p.End(); i++ {
			if key := r.keyOf(r.refOf(i)); filter.has(key >> 24) {
				suspects[key] = true
			}
		}
	}
	if slices.ContainsFunc(keys, func(key uint64) bool { return suspects[key] }) {
		r.Blur(BlurClash)
	}
}

// filter is a bit for each of many hashes: it has all that were added, and a few more.
type filter []uint64

func newFilter(n int) filter {
	size := 1
	for size < n/4 {
		size *= 2
	}
	return make(filter, size)
}

func (f filter) add(hash uint64)      { f[hash>>6&uint64(len(f)-1)] |= 1 << (hash & 63) }
func (f filter) has(hash uint64) bool { return f[hash>>6&uint64(len(f)-1)]>>(hash&63)&1 != 0 }
