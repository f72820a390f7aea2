// Package graph rebuilds the tuple trees of a run from its evidence. It judges
// nothing: what does not fit together is left for the rules to find.
package graph

import (
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/flat"
	"github.com/stormproof/stormproof/assertions/internal/parallel"
)

// None is the position of no span, emit or copy.
const None = flat.None

// Graph is a window's emits and copies, joined to its spans. Those that it yields are the ones in its view.
type Graph struct {
	*joined
	view
}

type joined struct {
	*evidence.Run
	past   *Past
	Routes []*Route
	// Channels is the number of channels, which Leg.Channel counts from 0.
	Channels int32
	messages flat.List[Message]
	// Reuses has the spouts that broke a promise of unique ids.
	Reuses     map[*evidence.Component]Reuse
	Partitions []*Partition
	// Lives has those of each task with keyed state, in the order of their numbers.
	Lives map[int64][]Life

	// The real emits and copies come first, in the order of their spans.
	// After them come stand-ins for absent ones that present spans refer to,
	// so that two answers to one absent transfer still meet.
	emits                 flat.List[Emit]
	copies                flat.List[Copy]
	realEmits, realCopies int32
	emitSpans             []int32
	absentCopies          map[absentCopy]int32
	absentRoots           map[evidence.Ref]int32

	// node gives the emit of an emit, settle or give_up span, the copy of a transfer,
	// drop or answer, and the revision of a restore, store or apply.
	node []int32
	// applies has the first apply of each copy, or is nil in a run without any.
	applies   []int32
	revisions []Revision
	legs      []*Leg
	// counts gives the number of sound spans of each shape.
	counts []int
	places []placeHistory
	// partitionOf is by shape.
	partitionOf []*Partition
	restarted   map[evidence.Place]bool
	// attempts are sorted by root, and replayed has the same roots by message.
	attempts []attempt
	replayed []int32
	// doneWith gives a done message's root, or None, for each trait of an unfinished one.
	doneWith                       map[trait]int32
	finished, someCrashed, rejects bool
	// reprises has the roots of the messages that an earlier window has judged.
	reprises map[int32]bool
	memos    map[uint64]memo
	// channels gives the two ends of each.
	channels flat.Set[channel]
	progress progress
}

// Emit is an emitted tuple, with a summary of the tree below it.
type Emit struct {
	// Receipt is R(emit) over the spans present.
	Receipt uint64
	Span    int32
	// Settle is the first settle span of a root, or None.
	Settle int32
	// Unacked is a copy that keeps the tree from being fully acked, or None.
	Unacked          int32
	route, firstCopy int32
	// IsRoot marks a spout's emit with a message id, and InTree it and all below it.
	IsRoot, InTree bool
	// HasFailure is set when the tree has a drop, or a first answer that is a fail.
	HasFailure bool
	GivenUp    bool
	// Rejected is set for a dead letter, and when the tree has an ack that rejects its copy.
	Rejected bool
	// Stale is set when the tree has a copy that a task with keyed state passed over as finished.
	Stale bool
}

// FullyAcked reports whether every copy of the tree was transferred and first answered by an ack.
func (e *Emit) FullyAcked() bool { return e.Unacked == None }

// Done reports whether the tree shows that its work was done or rejected. A stale copy is acked on another tree's word.
func (e *Emit) Done() bool { return e.FullyAcked() && !e.Stale }

// Accepted reports whether the tree is done, with no rejection.
func (e *Emit) Accepted() bool { return e.Done() && !e.Rejected }

// Copy is an emit and one of its targets.
type Copy struct {
	// Transfer and Answer are the first such spans, or None.
	Transfer, Answer int32
	emit, leg        int32
	Dropped          bool
}

// Build joins the spans of a window, and then weighs the evidence. The view is of those that no earlier window has judged.
func Build(run *evidence.Run, past *Past, last bool) *Graph {
	g := &Graph{joined: &joined{
		Run:          run,
		past:         past,
		absentCopies: map[absentCopy]int32{},
		absentRoots:  map[evidence.Ref]int32{},
		node:         make([]int32, run.Len()),
		counts:       make([]int, len(run.Shapes)),
		places:       make([]placeHistory, run.Places.Len()),
	}, view: view{ops: run.Ops()}}
	g.addEmits()
	g.addDeliveries()
	parallel.Do(g.addAnswers, g.addEndings, g.tally, g.listErrors)
	g.addState()
	parallel.Do(g.sumTrees, g.groupMessages)
	g.numberAttempts()
	g.findLookAlikes()
	g.finished = g.someEnded(evidence.Finished) && !g.Aborted()
	g.addPartitions()
	g.recallMessages()
	g.settlePartitions()
	g.checkSilence()
	if g.view = g.viewOfUnjudged(); last {
		g.missJournals()
		g.checkRecalled()
		run.Weigh(past.Crashed, true)
	} else {
		run.Weigh(nil, false)
	}
	g.someCrashed = slices.ContainsFunc(g.Processes, func(p *evidence.Process) bool { return p.State == evidence.Lost })
	g.progress.live = !last
	return g
}

// Copy returns the copy at a position, such as Emit.Unacked.
func (g *Graph) Copy(position int32) *Copy { return g.copies.At(position) }

// CopyAt returns the copy of a transfer, drop or answer span. It may be a stand-in.
func (g *Graph) CopyAt(span int32) *Copy { return g.copies.At(g.node[span]) }

// EmitAt returns the Emit of an emit span, or the root of a settle or give_up.
// A stand-in for a root has no Span, and IsRoot is false.
func (g *Graph) EmitAt(span int32) *Emit { return g.emits.At(g.node[span]) }

// EmitOf returns a copy's emit, or nil for a stand-in.
func (g *Graph) EmitOf(c *Copy) *Emit {
	if c.emit == None {
		return nil
	}
	return g.emits.At(c.emit)
}

// LegOf returns where a copy is bound, or nil for a stand-in.
func (g *Graph) LegOf(c *Copy) *Leg {
	if c.emit == None {
		return nil
	}
	return g.legs[c.leg]
}

// RouteOf returns the route of an emit that is present.
func (g *Graph) RouteOf(e *Emit) *Route { return g.Routes[e.route] }

// Tallies yields each shape, in no fixed order, with its number of sound spans in all windows.
func (g *Graph) Tallies() iter.Seq2[*evidence.Shape, int] {
	return func(yield func(*evidence.Shape, int) bool) {
		for i, shape := range g.Shapes {
			if g.counts[i] > 0 && !yield(shape, g.counts[i]) {
				return
			}
		}
	}
}

// Count returns the number of sound spans with an op.
func (g *Graph) Count(op evidence.Op) (n int) {
	for shape, count := range g.Tallies() {
		if shape.Op == op {
			n += count
		}
	}
	return n
}
