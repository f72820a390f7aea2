package graph

import (
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// view is the spans that are being judged. Each span is in the view of one [Closing], or else of the last window.
type view struct {
	// ops is Skipped for the others. partial is set if there are any.
	ops              []evidence.Op
	partial, closing bool
}

// Whole returns the same graph with all its spans in view.
func (g *Graph) Whole() *Graph { return &Graph{g.joined, view{ops: g.Ops()}} }

func (g *Graph) viewOfUnjudged() view {
	if !g.Windowed() {
		return view{ops: g.Ops()}
	}
	ops := slices.Clone(g.Ops())
	for _, p := range g.Processes {
		for i, from := p.First(), p.Unread(); i < from; i++ {
			if g.judged(i) {
				ops[i] = evidence.Skipped
			}
		}
	}
	return view{ops: ops, partial: true}
}

func (g *Graph) judged(span int32) bool { return g.RoleOf(span) != evidence.Unjudged }

// Closing reports whether the view is of spans that are about to be let go.
func (v *view) Closing() bool { return v.closing }

// Has reports whether a sound span is in view.
func (v *view) Has(span int32) bool { return !v.partial || v.ops[span] != evidence.Skipped }

// IsNext is for checks that go through each process's spans in order, whatever their
// trees. It is true of each span in one view: in a closing one, those up to the horizon.
func (g *Graph) IsNext(span int32, p *evidence.Process) bool {
	return span >= p.Unread() && (!g.closing || span < p.Horizon())
}

// Each yields the spans with one of the ops, in order.
func (g *Graph) Each(ops ...evidence.Op) iter.Seq2[int32, *evidence.Shape] {
	var wanted, present uint32
	for _, op := range ops {
		wanted |= 1 << op
	}
	for _, shape := range g.Shapes {
		present |= 1 << shape.Op
	}
	return func(yield func(int32, *evidence.Shape) bool) {
		if wanted&present == 0 {
			return
		}
		for i, op := range g.ops {
			if wanted>>(op%32)&1 != 0 && !yield(int32(i), g.Shape(int32(i))) {
				return
			}
		}
	}
}

// Emits yields the emits that are present, in the order of their spans.
func (g *Graph) Emits() iter.Seq[*Emit] {
	return func(yield func(*Emit) bool) {
		for i, span := range g.emitSpans {
			if g.Has(span) && !yield(g.emits.At(int32(i))) {
				return
			}
		}
	}
}

// Copies yields the copies of the emits that are present, in the order of those emits.
func (g *Graph) Copies() iter.Seq[*Copy] {
	return func(yield func(*Copy) bool) {
		for i := range g.realCopies {
			if c := g.copies.At(i); (!g.partial || g.Has(g.emitSpans[c.emit])) && !yield(c) {
				return
			}
		}
	}
}

// CopiesOf yields the copies of an emit that is present.
func (g *Graph) CopiesOf(e *Emit) iter.Seq[*Copy] {
	return func(yield func(*Copy) bool) {
		for n := range int32(len(g.RouteOf(e).Legs)) {
			if !yield(g.Copy(e.firstCopy + n)) {
				return
			}
		}
	}
}

// MessageCount counts those in the window.
func (g *Graph) MessageCount() int32 { return g.messages.Len() }

// Messages leaves out those that an earlier window has judged, and that only came again.
func (g *Graph) Messages() iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		for _, m := range g.messages.All() {
			if !m.recalled.reprise && g.Has(m.LastRoot) && !yield(m) {
				return
			}
		}
	}
}
