package evidence

import (
	"hash/maphash"
	"math/bits"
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
	// traces is set in the last row of a window, and stands for all its traces.
	traces []uint64
}

var textSeed = maphash.MakeSeed()

func hashOfTrace(id [16]byte) uint64 { return flat.Hash(id) }

func (r *Run) keyOf(ref Ref) uint64 { return ref.id ^ r.traceHashes[ref.trace] }

func printOf(parent, value, text uint64, rest uint32, shape int32) uint32 {
	return uint32(mix(parent+text, value)) + rest + uint32(shape)*0x9e3779b1
}

// hashAll is left out in a run that has only one window.
func (r *Run) hashAll() {
	r.traceHashes, r.textHashes = make([]uint64, r.traces.Len()), make([]uint64, r.texts.Len()+1)
	for trace := range r.traceHashes {
		r.traceHashes[trace] = hashOfTrace(r.traces.At(int32(trace)))
	}
	for text := range r.texts.Len() {
		r.textHashes[text+1] = r.hashOfText(text)
	}
}

// TextHash stands for span i's text in any window. It needs a Windowed run, or FindHorizons.
func (r *Run) TextHash(i int32) uint64 { return r.textHashes[r.TextNumber(i)+1] }

func (r *Run) hashOfText(text int32) uint64 {
	if text == None {
		return 0
	}
	return maphash.Bytes(textSeed, r.texts.At(text))
}

// remember takes the spans that this window has gone through.
func (r *Run) remember() {
	rows := r.recent.rows
	for _, p := range r.Processes {
		from := p.Unread()
		n := min(p.horizon-from, p.unbroken)
		if r.recent.forgot = r.recent.forgot || n < p.horizon-from; n > 0 {
			rows, r.recent.count = append(rows, r.rowOf(p, from, n)), r.recent.count+int(n)+rowCost
		}
	}
	if len(rows) > len(r.recent.rows) {
		rows[len(rows)-1].traces = r.traceHashes
		r.recent.count += len(r.traceHashes) / 2
	}
	for len(rows) > 0 && r.recent.count-rows[0].size() >= r.recall {
		r.recent.count, r.recent.forgot = r.recent.count-rows[0].size(), true
		rows = slices.Delete(rows, 0, 1)
	}
	r.recent.rows = rows
}

func (row *row) size() int { return len(row.keys) + len(row.traces)/2 + rowCost }

func (r *Run) rowOf(p *Process, from, n int32) row {
	added, s := row{process: p, first: p.through + 1, keys: make([]uint64, n), prints: make([]uint32, n), shapes: make([]int32, n)}, &r.spans
	for done := 0; done < int(n); {
		i := from + int32(done)
		ids := s.id.From(i)
		ids = ids[:min(len(ids), int(n)-done)]
		parents, values, rests, shapes, traces, texts := s.parentID.From(i), s.value.From(i), s.rest.From(i), s.shape.From(i), s.trace.From(i), s.text.From(i)
		for k, id := range ids {
			added.keys[done+k] = id ^ r.traceHashes[traces[k]]
			added.prints[done+k] = printOf(parents[k], values[k], r.textHashes[texts[k]+1], uint32(rests[k]), shapes[k])
		}
		done += copy(added.shapes[done:], shapes[:len(ids)])
	}
	return added
}

// rowCost is a row's own size, in spans.
const rowCost = 8

func (r *Run) refOf(i int32) Ref { return Ref{r.IDOf(i), uint64(*r.spans.trace.At(i))} }

// checkTwin takes a span whose number an earlier window has gone through.
func (r *Run) checkTwin(p *Process, s *span) {
	for i := len(r.recent.rows) - 1; i >= 0; i-- {
		if row := &r.recent.rows[i]; row.process == p && row.first <= s.seq && s.seq-row.first < int64(len(row.keys)) {
			if at := s.seq - row.first; row.keys[at] != s.id^hashOfTrace(r.traces.At(s.trace)) || row.prints[at] != printOf(s.parentID, s.value, r.hashOfText(s.text), s.rest, s.shape) {
				r.Blur(BlurClash)
			}
			return
		}
	}
	r.Blur(BlurOldNumber)
}

// meetRecent holds the spans that are not judged against those that have left the window.
func (r *Run) meetRecent() {
	r.afterRetired = map[int32]bool{}
	// A span is in question if its cause is absent, and a new one for its own ids if its trace is not new too.
	orphans, suspects, old := map[uint64][]int32{}, []uint64{}, r.oldTraces()
	for _, p := range r.Processes {
		for i := p.first; i < p.End(); i++ {
			if i >= p.Unread() && old[*r.spans.trace.At(i)] {
				suspects = append(suspects, r.keyOf(r.refOf(i)))
			}
			switch op := r.ops[i]; {
			case r.roles[i] != Unjudged:
			case needsParent(op):
				if cause := r.parents[i]; cause == None || r.roles[cause] != Unjudged {
					r.meetCause(i, r.ParentRef(i), cause, orphans)
				}
			case op == Emit && r.Shape(i).Anchors > 0:
				for ref, anchor := range r.Anchors(i) {
					r.meetCause(i, ref, anchor, orphans)
				}
			}
		}
	}
	r.searchRecent(orphans, suspects)
	for _, spans := range orphans {
		r.mayLackCause = r.mayLackCause || r.recent.forgot && slices.ContainsFunc(spans, func(i int32) bool { return !r.afterRetired[i] })
	}
}

// oldTraces marks all that an earlier window had, as far as is remembered, and a few more.
func (r *Run) oldTraces() []bool {
	here, met := flat.NewFilter(2*len(r.traceHashes)), []uint64{}
	for _, hash := range r.traceHashes {
		here.Add(hash)
	}
	for _, row := range r.recent.rows {
		for _, hash := range row.traces {
			if here.Has(hash) {
				met = append(met, hash)
			}
		}
	}
	there, old := flat.NewFilter(2*len(met)), make([]bool, len(r.traceHashes))
	for _, hash := range met {
		there.Add(bits.Reverse64(hash))
	}
	for trace, hash := range r.traceHashes {
		old[trace] = there.Has(bits.Reverse64(hash))
	}
	return old
}

func (r *Run) searchRecent(orphans map[uint64][]int32, suspects []uint64) {
	wanted := flat.NewFilter(2 * (len(orphans) + len(suspects)))
	for key := range orphans {
		wanted.Add(key)
	}
	for _, key := range suspects {
		wanted.Add(key)
	}
	hits := map[uint64]bool{}
	for _, row := range r.recent.rows {
		for k, key := range row.keys {
			if wanted.Has(key) {
				hits[key] = true
				for _, i := range orphans[key] {
					r.takeLatecomer(i, r.Shapes[row.shapes[k]], row.first+int64(k))
				}
			}
		}
	}
	if slices.ContainsFunc(suspects, func(key uint64) bool { return hits[key] }) {
		r.Blur(BlurClash)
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
	if r.Blur(BlurLate); cause.Op == Emit && (r.ops[i] == Transfer || r.ops[i] == Drop && !slices.Contains(cause.Targets, drop.Task)) {
		r.Blur(BlurRegrouped) // the copy may have been taken for lost, or the targets cut short
	}
}

// AfterRetired reports whether the cause of span i was judged without it.
func (r *Run) AfterRetired(i int32) bool { return r.afterRetired[i] }
