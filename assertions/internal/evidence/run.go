package evidence

import (
	"encoding/hex"
	"iter"
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/flat"
	"github.com/stormproof/stormproof/internal/export"
)

// The values of tuple.lacks.
const (
	LacksReceipts = "receipts"
	LacksDrops    = "drops"
	LacksRouting  = "routing"
	LacksTimers   = "timers"
)

// Run is the evidence of one life of a topology. A span is known by its
// position, and each process's spans lie together in the order of
// their numbers.
type Run struct {
	ID string
	// Topology is nil when no start is present.
	Topology *Topology
	// Lacks is the sorted union of every start's tuple.lacks.
	Lacks []string
	// Processes are sorted by id, and include those that are only named.
	Processes []*Process
	Shapes    []*Shape
	Places    flat.Set[Place]
	// Flaws are the ways in which spans are malformed.
	Flaws []Flaw
	// LeavesLast lists the emits, each after those that it descends from.
	LeavesLast []int32
	// Missing says why the evidence is not complete. Weigh sets it.
	Missing []string
	// SharedID, if set, is a sentence which says that other runs have this one's id.
	SharedID string
	// MayBeRotated is set when the input has rotated files that are no one process's.
	MayBeRotated bool
	// JournalUnseen is set when there are signs of a process that nobody names.
	JournalUnseen bool
	// Going is set by Weigh if the run has not ended, and nothing else need be amiss.
	Going bool
	// Kept counts the spans that the last window kept, and Fresh those that have come since.
	Kept, Fresh int

	// roles is nil in a run's first window. recall is how many spans are remembered after they have left one.
	roles  []Role
	recent recent
	recall int
	// textHashes is by a text's number plus one.
	traceHashes, textHashes []uint64
	afterRetired            map[int32]bool
	// mayLackCause is set if some cause is absent that recent may have forgotten.
	mayLackCause bool
	blurs        []Blur

	// wants counts the spans that were set aside.
	wants map[Want]int
	// wholeBelow is a length below which no limit has cut a text.
	wholeBelow int
	blanks     []export.Blank
	processes  map[string]*Process
	spans      columns
	pools      *pools
	ops        []Op
	// shapeOf is the column of shapes once more, since nothing is read as often.
	shapeOf []int32
	// sharesSeq has the spans whose number another has too, so that they are neither before nor after anything.
	sharesSeq map[int32]bool
	traces    flat.Set[[16]byte]
	texts     flat.Texts
	links     flat.List[Ref]
	offsets   flat.List[int64]
	// values gives the text of tuple.values, for the emits that have it.
	values map[Ref]int32
	// parents and linked give the span for each parent id and each link, or None.
	parents []int32
	linked  []int32
}

// Flaw is a span that is not well formed.
type Flaw struct {
	Span int32
	// Problem completes a sentence about the span, as in "is its own ancestor".
	Problem string
}

// Len returns the number of spans in the window.
func (r *Run) Len() int32 { return r.spans.id.Len() }

// Op returns the op of the span at position i.
func (r *Run) Op(i int32) Op { return r.ops[i] }

// Ops returns the op of every span. The caller must not change them.
func (r *Run) Ops() []Op { return r.ops }

// ShapeNumber returns where in Shapes the shape of span i is.
func (r *Run) ShapeNumber(i int32) int32 { return r.shapeOf[i] }

// Shape returns the shape of span i.
func (r *Run) Shape(i int32) *Shape { return r.Shapes[r.shapeOf[i]] }

// IDOf returns the span id of span i.
func (r *Run) IDOf(i int32) uint64 { return *r.spans.id.At(i) }

// ParentID returns the span id of span i's parent, or 0.
func (r *Run) ParentID(i int32) uint64 { return *r.spans.parentID.At(i) }

// Value returns the digest, the receipt, the count or the reap's last number of span i.
func (r *Run) Value(i int32) uint64 { return *r.spans.value.At(i) }

// End returns the time of span i's event in nanoseconds, or NoTime.
func (r *Run) End(i int32) int64 { return *r.spans.end.At(i) }

// Seq returns span i's number in its process, or 0 if it has none.
func (r *Run) Seq(i int32) int64 {
	p := r.Shape(i).Process
	if p.seqs.Len() == 0 {
		return int64(i-p.first) + 1
	}
	return *p.seqs.At(i - p.first)
}

// TextNumber stands for span i's text, and is below Texts. It is None if there is no text.
func (r *Run) TextNumber(i int32) int32 { return *r.spans.text.At(i) }

// Texts returns the number of distinct texts.
func (r *Run) Texts() int32 { return r.texts.Len() }

// TextOf returns span i's message id, key, free reason or reaped process.
func (r *Run) TextOf(i int32) string { return string(r.texts.At(r.TextNumber(i))) }

// ValuesOf returns the tuple.values of the emit at position i, which should be a
// JSON array, or nil if they were not recorded.
func (r *Run) ValuesOf(i int32) []byte {
	if text, recorded := r.values[Ref{r.IDOf(i), uint64(*r.spans.trace.At(i))}]; recorded {
		return r.texts.At(text)
	}
	return nil
}

// TraceID returns the trace id of the span at position i, in hex.
func (r *Run) TraceID(i int32) string {
	id := r.traces.At(*r.spans.trace.At(i))
	return hex.EncodeToString(id[:])
}

// SpanID returns the span id of the span at position i, in hex.
func (r *Run) SpanID(i int32) string { return hexID(r.IDOf(i)) }

// Lacking reports whether the engine says that it cannot record this.
func (r *Run) Lacking(what string) bool { return slices.Contains(r.Lacks, what) }

// Before reports whether span a is known to come before span b in one process.
func (r *Run) Before(a, b int32) bool {
	return a < b && r.Shape(a).Process == r.Shape(b).Process && (r.sharesSeq == nil || !r.sharesSeq[a] && !r.sharesSeq[b])
}

// Between returns the time from one span's event to another's, if both have one that can be trusted.
func (r *Run) Between(from, to int32) (_ time.Duration, timed bool) {
	a, b := r.End(from), r.End(to)
	return time.Duration(b - a), a != NoTime && b != NoTime
}

// Parent returns the position of span i's parent, or None if that is absent or skipped.
func (r *Run) Parent(i int32) int32 { return r.unlessSkipped(r.parents[i]) }

// ParentRef identifies span i's parent, present or not.
func (r *Run) ParentRef(i int32) Ref { return Ref{r.ParentID(i), uint64(*r.spans.trace.At(i))} }

// Anchors yields an emit's anchors, in the manner of ParentRef and Parent.
func (r *Run) Anchors(emit int32) iter.Seq2[Ref, int32] {
	return func(yield func(Ref, int32) bool) {
		shape := r.Shape(emit)
		if shape.Anchors == 0 || r.ParentID(emit) != 0 && !yield(r.ParentRef(emit), r.Parent(emit)) {
			return
		}
		for n := range shape.links {
			if link := *r.spans.extra.At(emit) + n; !yield(*r.links.At(link), r.unlessSkipped(r.linked[link])) {
				return
			}
		}
	}
}

func (r *Run) unlessSkipped(i int32) int32 {
	if i == None || r.Op(i) == Skipped {
		return None
	}
	return i
}

// Reject records that span i is malformed. Rules skip it, and it leaves a gap.
func (r *Run) Reject(i int32, problem string) {
	r.Flaws = append(r.Flaws, Flaw{i, problem})
	r.ops[i] = Skipped
	r.Shape(i).Process.malformed++
}

// Arrange turns the spans as they arrived into a Run that can be read, until [Run.Next].
func (r *Run) Arrange() {
	r.traces.Freeze()
	r.texts.Freeze()
	r.listProcesses()
	for _, process := range r.Processes {
		r.takeSpans(process)
	}
	r.readOps()
	r.resolveIDs()
	r.walkAncestry()
	r.readNames()
	r.readLifecycles()
	r.listProcesses()
	r.setAsideImplied()
	r.measureProgress()
	if r.mayLackCause = false; slices.ContainsFunc(r.Processes, func(p *Process) bool { return p.through > 0 }) {
		r.roles = make([]Role, r.Len())
		for _, p := range r.Processes {
			copy(r.roles[p.first:], p.roles)
		}
		r.hashAll()
		r.meetRecent()
		if len(r.wants) > 0 || slices.ContainsFunc(r.Processes, func(p *Process) bool { return p.startedTwice || p.sharesIDs }) {
			r.Blur(BlurRegrouped)
		}
	}
}

// spanAt returns all that is kept of span i.
func (r *Run) spanAt(i int32) span {
	s := r.spans.unnumbered(i)
	s.seq = r.Seq(i)
	return s
}

// Spans returns the number of spans in all windows so far.
func (r *Run) Spans() (n int) {
	for _, p := range r.Processes {
		n += p.Spans
	}
	return n
}

// readOps gives each span the op of its shape, unless that has a flaw or a want.
func (r *Run) readOps() {
	opOfShape := make([]Op, len(r.Shapes))
	for i, shape := range r.Shapes {
		if shape.Flaw == "" && shape.want.Loss == 0 {
			opOfShape[i] = shape.Op
		}
	}
	r.ops, r.shapeOf = make([]Op, r.Len()), make([]int32, r.Len())
	for first, chunk := range r.spans.shape.Chunks() {
		copy(r.shapeOf[first:], chunk)
		for k, shape := range chunk {
			i := first + int32(k)
			switch r.ops[i] = opOfShape[shape]; {
			case r.ops[i] != Skipped:
			case r.Shapes[shape].Flaw != "":
				r.Reject(i, r.Shapes[shape].Flaw)
			default:
				r.setAside(i, r.Shapes[shape].want)
			}
		}
	}
}

// spansLike yields the spans that are not skipped and whose shape passes a test. If no shape does, it reads no span.
func (r *Run) spansLike(like func(*Shape) bool) iter.Seq[int32] {
	wanted := make([]bool, len(r.Shapes))
	for n, shape := range r.Shapes {
		wanted[n] = like(shape)
	}
	return func(yield func(int32) bool) {
		if !slices.Contains(wanted, true) {
			return
		}
		for first, chunk := range r.spans.shape.Chunks() {
			for k, shape := range chunk {
				if i := first + int32(k); wanted[shape] && r.ops[i] != Skipped && !yield(i) {
					return
				}
			}
		}
	}
}

func (r *Run) count(op Op) (n int) {
	for _, found := range r.ops {
		if found == op {
			n++
		}
	}
	return n
}
