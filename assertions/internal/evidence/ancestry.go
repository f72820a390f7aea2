package evidence

// walkAncestry searches depth first from each span up through its parent and
// anchors. It rejects a span that closes a circle, so what remains has none,
// and it lists the emits as it leaves them.
func (r *Run) walkAncestry() {
	const unseen, onPath, done = 0, 1, 2
	// next counts a span's edges: 0 is its parent, and the rest are its links.
	type step struct{ span, next int32 }
	var path []step
	r.LeavesLast = make([]int32, 0, r.count(Emit))
	state := make([]uint8, r.Len())
	for first := range r.Len() {
		if state[first] != unseen {
			continue
		}
		// Most spans have only a parent, which is done.
		if parent := r.parents[first]; r.ops[first] != Emit && (parent == None || state[parent] == done) {
			state[first] = done
			continue
		}
		state[first], path = onPath, append(path, step{first, 0})
		for len(path) > 0 {
			top := &path[len(path)-1]
			if op := r.ops[top.span]; op == Skipped || top.next > r.Shape(top.span).links {
				if op == Emit {
					r.LeavesLast = append(r.LeavesLast, top.span)
				}
				state[top.span], path = done, path[:len(path)-1]
				continue
			}
			above := r.parents[top.span]
			if top.next > 0 {
				above = r.linked[*r.spans.extra.At(top.span)+top.next-1]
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
