package view

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/printable"
)

// tree is a root and all below it, as rows from the top down. Where the root
// is absent or the tuple untracked, it is the part that is present.
type tree struct {
	treeRef
	Trace string `json:"trace"`
	Span  string `json:"span"`
	// Spout emitted the root. Fate is its message's, if that is "lost" or "open".
	Spout string `json:"spout,omitempty"`
	Fate  string `json:"fate,omitempty"`
	// Began counts from the start of the run. Only the page sets it.
	Began *micros `json:"began,omitempty"`
	// Outcome is that of the root's settle, or "unsettled", "untracked" or "fragment".
	Outcome string `json:"outcome"`
	// Took is the time from the root to its settle.
	Took     *micros  `json:"took,omitempty"`
	Previous *treeRef `json:"previous,omitempty"`
	// Why says, for a replay, what became of the attempt before.
	Why  string   `json:"why,omitempty"`
	Next *treeRef `json:"next,omitempty"`
	Rows []row    `json:"rows"`
	// Cut is set when rows were left out.
	Cut bool `json:"cut,omitempty"`
}

// treeRef names a tree, which need not be drawn.
type treeRef struct {
	// ID is the position of the top span.
	ID int32 `json:"id"`
	// Message is nil unless the top is a root.
	Message  *string `json:"message,omitempty"`
	Attempt  int     `json:"attempt"`
	Attempts int     `json:"attempts"`
}

func (f *forest) refTo(top int32) *treeRef {
	number, _ := f.Attempt(top)
	ref := &treeRef{ID: top, Attempt: number, Attempts: len(f.AttemptsOf(top))}
	if f.isRoot(top) {
		ref.Message = new(f.TextOf(top))
	}
	return ref
}

// walk says how much of a tree to draw.
type walk struct {
	// limit is the number of rows, or 0 for all. Past it, and up to three
	// times as far, only the spans in keep are drawn.
	limit int
	keep  map[int32]bool
	// drawn gives the tree in which each emit was first drawn, so that a
	// joined subtree is drawn once. Trees may share it.
	drawn map[int32]int32
}

// allows reports whether there is room for a branch after so many rows.
func (w walk) allows(rows int, b branch) bool {
	if w.limit == 0 || rows < w.limit {
		return true
	}
	return rows < 3*w.limit && (w.keep[b.span] || b.span == none && w.keep[b.above])
}

// branch is a row that is yet to be drawn: a span, or a copy that has none.
type branch struct {
	span, above int32
	target      int64
	depth       int
}

func (f *forest) tree(top int32, w walk) *tree {
	t := f.heading(top)
	if w.drawn == nil {
		w.drawn = map[int32]int32{}
	}
	pending := []branch{{span: top, above: none}}
	for len(pending) > 0 {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !w.allows(len(t.Rows), b) && !f.ends(top, b) {
			t.Cut = true
			continue
		}
		r := f.row(top, b)
		if b.span != none && f.Op(b.span) == evidence.Emit {
			if first, again := w.drawn[b.span]; again {
				r.DrawnIn = f.refTo(first)
				t.Rows = append(t.Rows, r)
				continue
			}
			w.drawn[b.span] = top
			r.Joins, r.MoreJoins = f.otherTrees(b.span, top)
		}
		t.Rows = append(t.Rows, r)
		below := f.branches(b, r.Spans)
		slices.Reverse(below)
		pending = append(pending, below...)
	}
	return t
}

// ends reports whether a branch is the settle of the tree, which is never left out.
func (f *forest) ends(top int32, b branch) bool {
	return b.span != none && f.isRoot(top) && f.EmitAt(top).Settle == b.span
}

func (f *forest) heading(top int32) *tree {
	t := &tree{treeRef: *f.refTo(top), Trace: f.TraceID(top), Span: f.SpanID(top), Outcome: f.outcome(top)}
	attempts := f.AttemptsOf(top)
	if t.Attempt > 1 {
		t.Previous, t.Why = f.refTo(attempts[t.Attempt-2]), rules.Teller{Graph: f.Graph}.WhyReplayed(top)
	}
	if t.Attempt < t.Attempts {
		t.Next = f.refTo(attempts[t.Attempt])
	}
	if f.isRoot(top) {
		t.Took, t.Fate = f.between(top, f.EmitAt(top).Settle), f.fates[attempts[len(attempts)-1]]
		if spout := f.RouteOf(f.EmitAt(top)).Component; spout != nil {
			t.Spout = printable.Clip(spout.ID, nameLimit)
		}
	}
	return t
}

func (f *forest) outcome(top int32) string {
	switch {
	case f.isRoot(top) && f.EmitAt(top).Settle != none:
		return string(f.Shape(f.EmitAt(top).Settle).Word)
	case f.isRoot(top):
		return "unsettled"
	case f.Op(top) == evidence.Emit && f.Shape(top).Anchors == 0:
		return "untracked"
	}
	return "fragment"
}

// branches lists what lies below a row, apart from the spans that it shows
// itself: an emit's copies in the order of their targets, and then the rest.
func (f *forest) branches(b branch, shown []int32) []branch {
	if b.span == none {
		return nil
	}
	var targets []int64
	if f.Op(b.span) == evidence.Emit {
		targets = f.Shape(b.span).Targets
	}
	copies := make([][]branch, len(targets))
	var rest []branch
	for _, child := range f.children.of(b.span) {
		next := branch{span: child, above: b.span, depth: b.depth + 1}
		shape := f.Shape(child)
		at, isTarget := slices.BinarySearch(targets, shape.Task)
		switch {
		case slices.Contains(shown, child):
		case isTarget && (shape.Op == evidence.Transfer || shape.Op == evidence.Drop):
			copies[at] = append(copies[at], next)
		default:
			rest = append(rest, next)
		}
	}
	for at, target := range targets {
		if copies[at] == nil {
			copies[at] = []branch{{span: none, above: b.span, target: target, depth: b.depth + 1}}
		}
	}
	return append(slices.Concat(copies...), rest...)
}
