package evidence

import "github.com/stormproof/stormproof/assertions/internal/flat"

// resolveIDs finds the span for each parent id and link. It skips malformed
// spans, and different spans with the same ids, since either could be the true one.
func (r *Run) resolveIDs() {
	index := flat.NewIndex(r.Spans.Len())
	for i, hash := range index.Hashes(r.Spans.Len(), func(i int32) uint64 { return flat.Hash(r.ref(i)) }) {
		if flaw := r.Shape(i).Flaw; flaw != "" {
			r.Reject(i, flaw)
		}
		if twin := index.Add(hash, i, func(other int32) bool { return r.ref(other) == r.ref(i) }); twin != i {
			for _, clashing := range []int32{twin, i} {
				r.Span(clashing).Op = Skipped
				r.Shape(clashing).Process.sharesIDs = true
			}
		}
	}
	r.parents = r.findAll(&index, r.Spans.Len(), r.parentRef)
	r.linked = r.findAll(&index, r.links.Len(), func(i int32) Ref { return *r.links.At(i) })
}

// findAll returns the span for each of n ids, or None.
func (r *Run) findAll(index *flat.Index, n int32, refAt func(int32) Ref) []int32 {
	found := make([]int32, n)
	for i, hash := range index.Hashes(n, func(i int32) uint64 { return flat.Hash(refAt(i)) }) {
		if found[i] = None; refAt(i).Exists() {
			found[i] = index.Find(hash, func(span int32) bool { return r.ref(span) == refAt(i) })
		}
	}
	return found
}

func (r *Run) ref(i int32) Ref {
	span := r.Span(i)
	return Ref{span.ID, uint64(span.trace)}
}

func (r *Run) parentRef(i int32) Ref {
	span := r.Span(i)
	return Ref{span.ParentID, uint64(span.trace)}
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
