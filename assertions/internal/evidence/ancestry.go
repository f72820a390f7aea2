package evidence

import "github.com/stormproof/stormproof/assertions/internal/flat"

// resolveIDs finds the span for each parent id and link. It skips malformed
// spans, and different spans with the same ids, since either could be the true one.
func (r *Run) resolveIDs() {
	index := flat.NewIndex(r.Spans.Len())
	var wanted Ref
	isWanted := func(i int32) bool {
		span := r.Span(i)
		return span.ID == wanted.id && uint64(span.trace) == wanted.trace
	}
	for i, span := range r.Spans.All() {
		if flaw := r.Shapes[span.Shape].Flaw; flaw != "" {
			r.Reject(i, flaw)
		}
		wanted = Ref{span.ID, uint64(span.trace)}
		if twin := index.Add(flat.Hash(wanted), i, isWanted); twin != i {
			for _, clashing := range []int32{twin, i} {
				r.Span(clashing).Op = Skipped
				r.Shape(clashing).Process.sharesIDs = true
			}
		}
	}
	find := func(ref Ref) int32 {
		if wanted = ref; ref.id == 0 {
			return None
		}
		return index.Find(flat.Hash(ref), isWanted)
	}
	r.parents = make([]int32, r.Spans.Len())
	for i, span := range r.Spans.All() {
		r.parents[i] = find(Ref{span.ParentID, uint64(span.trace)})
	}
	r.linked = make([]int32, r.links.Len())
	for i, link := range r.links.All() {
		r.linked[i] = find(*link)
	}
}

// walkAncestry searches depth first from each span up through its parent and
// anchors. It rejects a span that closes a circle, so what remains has none,
// and it lists the emits as it leaves them.
func (r *Run) walkAncestry() {
	const unseen, onPath, done = 0, 1, 2
	// next counts a span's edges: 0 is its parent, and the rest are its links.
	type step struct{ span, next int32 }
	var path []step
	state := make([]uint8, r.Spans.Len())
	for first := range r.Spans.Len() {
		if state[first] == unseen {
			state[first], path = onPath, append(path, step{first, 0})
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			span := r.Span(top.span)
			if span.Op == Skipped || top.next > r.Shapes[span.Shape].links {
				if span.Op == Emit {
					r.LeavesLast = append(r.LeavesLast, top.span)
				}
				state[top.span], path = done, path[:len(path)-1]
				continue
			}
			above := r.parents[top.span]
			if top.next > 0 {
				above = r.linked[span.firstLink+top.next-1]
			}
			top.next++
			switch {
			case above == None:
			case state[above] == onPath:
				r.Reject(top.span, "is its own ancestor")
			case state[above] == unseen:
				state[above], path = onPath, append(path, step{above, 0})
			}
		}
	}
}
