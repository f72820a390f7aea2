package evidence

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/contract"
)

// An optional attribute that is gone, or a free text that is cut, leaves a span
// that looks sound. The spans around it give it away. Where one is found out,
// all like it are set aside, since they went the same way.

func (r *Run) setAsideImplied() {
	r.wantMessageIDs()
	r.wantAnchors()
	r.wantOutcomes()
	r.wantRejections()
	// Only a start can say what else a span should have.
	if r.Topology != nil {
		r.wantReceipts()
		r.wantLacks()
		r.wantStreams()
		r.wantTargets()
		r.wantKeys()
		r.wantPositions()
		r.wantWholeTexts()
	}
	if len(r.wants) > 0 {
		r.LeavesLast = slices.DeleteFunc(r.LeavesLast, func(i int32) bool { return r.ops[i] == Skipped })
	}
}

func (r *Run) setAsideAll(want Want, like func(*Shape) bool) {
	for i := range r.spansLike(like) {
		r.setAside(i, want)
	}
}

// hasChild reports whether a span of one kind has one of another as its parent.
func (r *Run) hasChild(parent, child func(*Shape) bool) bool {
	if !slices.ContainsFunc(r.Shapes, parent) {
		return false
	}
	for i := range r.spansLike(child) {
		if above := r.Parent(i); above != None && parent(r.Shape(above)) {
			return true
		}
	}
	return false
}

// wantMessageIDs goes by settles and attempts, which only a root has.
func (r *Run) wantMessageIDs() {
	untracked := func(s *Shape) bool {
		return s.Op == Emit && !s.hasText && s.Anchors == 0 && !r.Topology.Component(s.Task).IsBolt()
	}
	if slices.ContainsFunc(r.Shapes, func(s *Shape) bool { return s.hasAttempt && untracked(s) }) ||
		r.hasChild(untracked, func(s *Shape) bool { return s.Op == Settle || s.Op == GiveUp }) {
		r.setAsideAll(Want{Removed, contract.AttrMessageID}, untracked)
	}
}

// wantAnchors goes by the parent, which is a transfer only for an anchored emit.
func (r *Run) wantAnchors() {
	for i := range r.spansLike(func(s *Shape) bool { return s.Op == Emit && s.uncountedParent }) {
		// A parent that is not here may be the user's own span, unless a bolt has it.
		parent := r.parents[i]
		if parent != None && r.Shape(parent).Op == Transfer || parent == None && r.Topology.Component(r.Shape(i).Task).IsBolt() {
			r.setAside(i, Want{Removed, contract.AttrAnchors})
		}
	}
}

func (r *Run) wantOutcomes() {
	r.setAsideAll(Want{Removed, contract.AttrOutcome}, func(s *Shape) bool { return s.Op == Error && s.Word == "" && s.Process.Version > 1 })
}

func (r *Run) wantReceipts() {
	if r.Lacking(LacksReceipts) {
		return
	}
	want := Want{Removed, contract.AttrReceipt}
	if !slices.ContainsFunc(r.Shapes, func(s *Shape) bool { return s.HasReceipt }) {
		want.Attribute += " (or the start's " + contract.AttrLacks + ")"
	}
	r.setAsideAll(want, func(s *Shape) bool { return s.Op == Settle && s.Word.NeedsReceipt() && !s.HasReceipt })
}

// wantLacks finds an engine that lacks something, and that assigns as one without routing does.
func (r *Run) wantLacks() {
	if len(r.Lacks) > 0 && !r.Lacking(LacksRouting) {
		r.setAsideAll(Want{Cut, contract.AttrLacks}, func(s *Shape) bool {
			return s.assignment != nil && len(s.assignment.tasks) == 1 && len(s.assignment.hosts) < len(r.Topology.byTask)
		})
	}
}

// wantStreams finds a stream whose name begins that of one which fits the emit better.
func (r *Run) wantStreams() {
	r.setAsideAll(Want{Cut, contract.AttrStream}, func(s *Shape) bool {
		from := r.Topology.Component(s.Task)
		if s.Op != Emit || from == nil {
			return false
		}
		fits := func(stream string) bool {
			_, declared := from.Streams[stream]
			return declared && !slices.ContainsFunc(s.Targets, func(task int64) bool { return r.Topology.Component(task).Input(from, stream) == nil })
		}
		return !fits(s.Stream) && slices.ContainsFunc(slices.Collect(maps.Keys(from.Streams)), func(stream string) bool {
			return strings.HasPrefix(stream, string(stump([]byte(s.Stream)))) && fits(stream)
		})
	})
}

// wantTargets finds a copy that its emit does not list, although the grouping has room for it.
func (r *Run) wantTargets() {
	roomy := map[*Shape][]*Subscription{}
	for _, s := range r.Shapes {
		if from := r.Topology.Component(s.Task); s.Op == Emit && from != nil {
			for _, to := range r.Topology.Subscribers(from, s.Stream) {
				if r.hasRoom(s, to) {
					roomy[s] = append(roomy[s], to)
				}
			}
		}
	}
	cutAt := map[int]bool{}
	for i := range r.spansLike(func(s *Shape) bool { return len(roomy) > 0 && (s.Op == Transfer || s.Op == Drop) }) {
		parent, task := r.Parent(i), r.Shape(i).Task
		if parent == None {
			continue
		}
		emit := r.Shape(parent)
		if _, listed := slices.BinarySearch(emit.Targets, task); !listed &&
			slices.ContainsFunc(roomy[emit], func(to *Subscription) bool { return to.Bolt == r.Topology.Component(task) }) {
			cutAt[len(emit.Targets)] = true
		}
	}
	r.setAsideAll(Want{Cut, contract.AttrTargets}, func(s *Shape) bool { return roomy[s] != nil && cutAt[len(s.Targets)] })
}

func (r *Run) hasRoom(emit *Shape, to *Subscription) bool {
	taken := 0
	for _, task := range emit.Targets {
		if other := r.Topology.Component(task).Input(r.Topology.Component(emit.Task), emit.Stream); other == to ||
			other != nil && other.Grouping == Direct && to.Grouping == Direct {
			taken++
		}
	}
	return taken == 0 || (to.Grouping == All || to.Grouping == Custom) && taken < len(to.Bolt.Tasks)
}

// subscriptionOf returns the input by which a transfer came, or nil.
func (r *Run) subscriptionOf(transfer int32) *Subscription {
	emit := r.Parent(transfer)
	if emit == None || r.ops[emit] != Emit {
		return nil
	}
	from := r.Topology.Component(r.Shape(emit).Task)
	if from == nil {
		return nil
	}
	return r.Topology.Component(r.Shape(transfer).Task).Input(from, r.Shape(emit).Stream)
}

func (r *Run) wantKeys() {
	for i := range r.spansLike(func(s *Shape) bool {
		bolt := r.Topology.Component(s.Task)
		return s.Op == Transfer && !s.hasText && bolt != nil && slices.ContainsFunc(bolt.Inputs, (*Subscription).IsKeyed)
	}) {
		if r.subscriptionOf(i).IsKeyed() {
			r.setAside(i, Want{Removed, contract.AttrKey})
		}
	}
}

// wantWholeTexts finds keys and unique ids that a cut may have made equal. A limit
// which left every topology whole has left whole all that is shorter.
func (r *Run) wantWholeTexts() {
	r.wholeBelow = math.MaxInt
	for _, s := range r.Shapes {
		if s.start != nil {
			r.wholeBelow = min(r.wholeBelow, s.start.topologyLength)
		}
	}
	mayBeCut := r.MayBeCut
	var text int32
	for text < r.texts.Len() && !mayBeCut(text) {
		text++
	}
	if text == r.texts.Len() {
		return
	}
	r.setAsideMerged(contract.AttrKey, mayBeCut, func(s *Shape) bool { return s.Op == Transfer }, func(i int32) (scope int32, value uint64, most int) {
		to := r.subscriptionOf(i)
		if !to.IsKeyed() {
			return None, 0, math.MaxInt
		}
		if most = 1; to.Grouping == PartialKey {
			most = 2
		}
		return to.Number, uint64(r.Shape(i).Task), most
	})
	r.setAsideMerged(contract.AttrMessageID, mayBeCut, func(s *Shape) bool {
		spout := r.Topology.Component(s.Task)
		return s.Op == Emit && spout.IsSpout() && (spout.Durable || spout.UniqueIDs)
	}, func(i int32) (scope int32, value uint64, most int) {
		return r.Topology.Component(r.Shape(i).Task).Number, r.Value(i), 1
	})
}

// MayBeCut takes a TextNumber.
func (r *Run) MayBeCut(text int32) bool {
	t := r.texts.At(text)
	return len(t) == 0 || len(t) >= r.wholeBelow || bytes.Contains(t, []byte("****")) || (t[0] == '"' && (len(t) == 1 || t[len(t)-1] != '"')) || t[0] == '[' && !bytes.Contains(t, []byte("]"))
}

// setAsideMerged sets aside the spans whose text may be cut, if in its scope it goes with more values than it should.
func (r *Run) setAsideMerged(attribute string, mayBeCut func(text int32) bool, like func(*Shape) bool, read func(span int32) (scope int32, value uint64, most int)) {
	type group struct {
		spans  []int32
		values []uint64
		merged bool
	}
	groups := map[[2]int32]group{}
	for i := range r.spansLike(func(s *Shape) bool { return s.hasText && like(s) }) {
		if !mayBeCut(r.TextNumber(i)) {
			continue
		}
		scope, value, most := read(i)
		g := groups[[2]int32{scope, r.TextNumber(i)}]
		if g.spans = append(g.spans, i); !g.merged && !slices.Contains(g.values, value) {
			g.values = append(g.values, value)
			g.merged = len(g.values) > most
		}
		groups[[2]int32{scope, r.TextNumber(i)}] = g
	}
	for _, g := range groups {
		for i := 0; g.merged && i < len(g.spans); i++ {
			r.setAside(g.spans[i], Want{Cut, attribute})
		}
	}
}
