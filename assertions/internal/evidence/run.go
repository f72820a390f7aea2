package evidence

import (
	"encoding/hex"
	"iter"
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// The values of tuple.lacks.
const (
	LacksReceipts = "receipts"
	LacksDrops    = "drops"
	LacksRouting  = "routing"
)

// Run is the evidence of one life of a topology. A span is known by its
// position in Spans, where each process's spans lie together in the order of
// their numbers.
type Run struct {
	ID string
	// Topology is nil when no start is present.
	Topology *Topology
	// Lacks is the sorted union of every start's tuple.lacks.
	Lacks []string
	// Processes are sorted by id, and include those that are only named.
	Processes []*Process
	Spans     flat.List[Span]
	Shapes    []*Shape
	Places    flat.Set[Place]
	// Flaws are the ways in which spans are malformed.
	Flaws []Flaw
	// LeavesLast lists the emits, each after those that it descends from.
	LeavesLast []int32
	// Missing says why the evidence is not complete. Weigh sets it.
	Missing []string

	processes map[string]*Process
	traces    flat.Set[[16]byte]
	texts     flat.Texts
	links     flat.List[Ref]
	// values gives the text of tuple.values, for the emits that have it.
	values map[Ref]int32
	// parents and linked give the span for each parent id and each link, or None.
	parents, linked []int32
}

// Flaw is a span that is not well formed.
type Flaw struct {
	Span int32
	// Problem completes a sentence about the span, as in "has no tuple.task".
	Problem string
}

// Span returns the span at position i.
func (r *Run) Span(i int32) *Span { return r.Spans.At(i) }

// Shape returns the shape of the span at position i.
func (r *Run) Shape(i int32) *Shape { return r.Shapes[r.Span(i).Shape] }

// TextOf returns the Text of the span at position i.
func (r *Run) TextOf(i int32) string { return string(r.texts.At(r.Span(i).Text)) }

// ValuesOf returns the tuple.values of the emit at position i, which should be a
// JSON array, or nil if they were not recorded.
func (r *Run) ValuesOf(i int32) []byte {
	if text, recorded := r.values[r.ref(i)]; recorded {
		return r.texts.At(text)
	}
	return nil
}

func (r *Run) keepValues(emit Ref, text []byte) {
	if r.values == nil {
		r.values = map[Ref]int32{}
	}
	r.values[emit], _ = r.texts.Add(text)
}

// TraceID returns the trace id of the span at position i, in hex.
func (r *Run) TraceID(i int32) string {
	id := r.traces.At(r.Span(i).trace)
	return hex.EncodeToString(id[:])
}

// SpanID returns the span id of the span at position i, in hex.
func (r *Run) SpanID(i int32) string { return hexID(r.Span(i).ID) }

// Lacking reports whether the engine says that it cannot record this.
func (r *Run) Lacking(what string) bool { return slices.Contains(r.Lacks, what) }

// Before reports whether span a is known to come before span b in one process.
func (r *Run) Before(a, b int32) bool {
	return a < b && r.Shape(a).Process == r.Shape(b).Process && !r.Span(a).SharesSeq && !r.Span(b).SharesSeq
}

// Between returns the time from one span's event to another's, if both have one that can be trusted.
func (r *Run) Between(from, to int32) (_ time.Duration, timed bool) {
	a, b := r.Span(from).End, r.Span(to).End
	return time.Duration(b - a), a != NoTime && b != NoTime
}

// Parent returns the id of span i's parent, and its position. That is None if
// the parent is absent or skipped.
func (r *Run) Parent(i int32) (Ref, int32) {
	return r.parentRef(i), r.unlessSkipped(r.parents[i])
}

// Anchors yields an emit's anchors, in the manner of Parent.
func (r *Run) Anchors(emit int32) iter.Seq2[Ref, int32] {
	return func(yield func(Ref, int32) bool) {
		span, shape := r.Span(emit), r.Shape(emit)
		if shape.Anchors == 0 || span.ParentID != 0 && !yield(r.Parent(emit)) {
			return
		}
		for link := span.firstLink; link < span.firstLink+shape.links; link++ {
			if !yield(*r.links.At(link), r.unlessSkipped(r.linked[link])) {
				return
			}
		}
	}
}

func (r *Run) unlessSkipped(i int32) int32 {
	if i == None || r.Span(i).Op == Skipped {
		return None
	}
	return i
}

// Reject records that span i is malformed. Rules skip it, and it leaves a gap.
func (r *Run) Reject(i int32, problem string) {
	r.Flaws = append(r.Flaws, Flaw{i, problem})
	r.Span(i).Op = Skipped
	r.Shape(i).Process.malformed++
}

// arrange turns the spans as they arrived into a Run that can be read.
func (r *Run) arrange() {
	r.traces.Freeze()
	r.texts.Freeze()
	r.listProcesses()
	for _, process := range r.Processes {
		r.takeSpans(process)
	}
	r.resolveIDs()
	r.walkAncestry()
	r.readLifecycles()
	r.listProcesses()
}
