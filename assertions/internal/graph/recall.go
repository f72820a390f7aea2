package graph

import (
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// A message may come again after it was judged and let go, as when a spout goes back to its checkpoint.

// recalled is what earlier windows know of a message.
type recalled struct {
	// reprise is set if they judged it, and then place is one more than where it was sent, if that is remembered.
	place   int32
	reprise bool
	// repeated is set if it had several attempts, and restarted if its task has been since.
	repeated, restarted bool
	// echo and alike are set if they judged one that it may be a replay of, or that may have made it good.
	echo, alike bool
}

// memo is what is remembered of a message.
type memo struct {
	// print stands for its values, and state for what its tree had to do with keyed state.
	print, state uint32
	place        int32
	// assigns and restarts count those before its last root.
	assigns, restarts uint8
	done, repeated    bool
}

// recollection has the memos of the last messages, by hashes. Each window reads it through, which costs less than a map's cache misses.
type recollection struct {
	pages  []page
	count  int
	forgot bool
}

type page struct {
	keys  []uint64
	memos []memo
}

const pageSize = 1 << 12

// find returns the latest memos of some keys, and perhaps a few more.
func (r *recollection) find(wanted flat.Filter) map[uint64]memo {
	found := map[uint64]memo{}
	for _, p := range r.pages {
		for n, key := range p.keys {
			if wanted.Has(key) {
				found[key] = p.memos[n]
			}
		}
	}
	return found
}

func (r *recollection) add(key uint64, m memo, most int) {
	size := min(most, pageSize)
	if len(r.pages) == 0 || len(r.pages[len(r.pages)-1].keys) == size {
		var next page
		if r.count-size >= most {
			next, r.count, r.forgot = page{r.pages[0].keys[:0], r.pages[0].memos[:0]}, r.count-size, true
			r.pages = slices.Delete(r.pages, 0, 1)
		}
		r.pages = append(r.pages, next)
	}
	last := &r.pages[len(r.pages)-1]
	last.keys, last.memos, r.count = append(last.keys, key), append(last.memos, m), r.count+1
}

func (g *Graph) printOf(emit int32) uint64 {
	return g.Value(emit) ^ g.RouteOf(g.EmitAt(emit)).streamHash
}

// keysOf stands for a root's id, for its values, and for both in its task.
func (g *Graph) keysOf(root int32) (id, values, both uint64) {
	route := g.RouteOf(g.EmitAt(root))
	spout := uint64(route.Component.Number) + 1
	id = g.TextHash(root) + spout*0x9e3779b97f4a7c15
	if g.HasUniqueIDs(route.Component) {
		return id, 0, 0
	}
	return id, flat.Hash([2]uint64{g.Value(root), spout}), flat.Hash([3]uint64{id, g.printOf(root), uint64(route.Task)})
}

func (g *Graph) memoOf(root int32) memo {
	shape := g.Shape(root)
	assigns, _ := slices.BinarySearch(shape.Process.Assigns, root)
	restarts, _ := slices.BinarySearch(g.places[shape.Place].restarts, root)
	return memo{print: uint32(g.printOf(root)), place: shape.Place, assigns: uint8(assigns), restarts: uint8(restarts)}
}

func (g *Graph) recallMessages() {
	past := &g.past.messages
	if past.count == 0 {
		return
	}
	keys, wanted := make([][3]uint64, g.messages.Len()), flat.NewFilter(2*int(g.messages.Len()))
	for n, m := range g.messages.All() {
		if !g.judged(m.LastRoot) && g.RouteOf(g.EmitAt(m.LastRoot)).Component != nil {
			keys[n][0], keys[n][1], keys[n][2] = g.keysOf(m.LastRoot)
			for _, key := range keys[n] {
				wanted.Add(key)
			}
		}
	}
	g.memos, g.reprises = past.find(wanted), map[int32]bool{}
	for n, m := range g.messages.All() {
		if id, values, both := keys[n][0], keys[n][1], keys[n][2]; id != 0 && both == 0 {
			g.recallByID(m, id)
		} else if id != 0 {
			if _, m.recalled.echo = g.memos[both]; !m.Done || !m.Acked {
				_, byID := g.memos[id]
				_, byValues := g.memos[values]
				m.recalled.alike = byValues || byID && !m.Done
			}
		}
	}
}

func (g *Graph) recallByID(m *Message, id uint64) {
	if earlier, known := g.memos[id]; known {
		m.recalled = recalled{reprise: true, place: earlier.place + 1, repeated: earlier.repeated, restarted: earlier.restarts != g.memoOf(m.LastRoot).restarts}
	} else if m.recalled.reprise = g.past.messages.forgot && g.wasFinished(m.LastRoot); !m.recalled.reprise {
		return
	}
	for _, root := range g.AttemptsOf(m.LastRoot) {
		g.reprises[root] = true
	}
}

// sentBefore returns the process that sent a message which came again, or nil.
func (g *Graph) sentBefore(m *Message) *evidence.Process {
	if m.recalled.place == 0 {
		return nil
	}
	return g.Places.At(m.recalled.place - 1).Process
}

// Recalled yields the messages in view that are, or may be, ones that an earlier window has judged.
func (g *Graph) Recalled() iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		for n := int32(0); g.reprises != nil && n < g.messages.Len(); n++ {
			if m := g.messages.At(n); m.recalled != (recalled{}) && g.Has(m.LastRoot) && !yield(m) {
				return
			}
		}
	}
}

// checkRecalled blurs the run if the attempts that were let go could have changed a verdict on a message in view.
func (g *Graph) checkRecalled() {
	if !g.Windowed() && !g.closing {
		return
	}
	if len(g.Reuses) > 0 {
		g.Blur(evidence.BlurRegrouped)
	}
	var states []stateOfTree
	for m := range g.Recalled() {
		if states == nil {
			states = g.statesOfTrees()
		}
		if !g.addsNothing(m, states) {
			g.Blur(evidence.BlurReplay)
		}
		// One that was taken for lost is made good.
		if id, _, _ := g.keysOf(m.LastRoot); m.recalled.place > 0 && m.Done && !g.memos[id].done {
			g.Blur(evidence.BlurRegrouped)
		}
	}
	for m := range g.Messages() {
		// One that is unfinished may be a replay of a message that is forgotten.
		if spout := g.RouteOf(g.EmitAt(m.LastRoot)).Component; g.past.messages.forgot && !m.Done && spout != nil &&
			(g.isAmbiguous(m) && !m.GivenUp || spout.Durable && g.PartitionOf(m.LastRoot) == nil) && g.FateOf(m) == Lost {
			g.Blur(evidence.BlurReplay)
		}
	}
}

func (g *Graph) addsNothing(m *Message, states []stateOfTree) bool {
	id, _, _ := g.keysOf(m.LastRoot)
	earlier, known := g.memos[id]
	for _, root := range g.AttemptsOf(m.LastRoot) {
		var state stateOfTree
		if len(states) > 0 {
			state = states[g.node[root]]
		}
		switch now := g.memoOf(root); {
		case state.changed, !m.recalled.reprise && state.print != 0:
			return false
		case !m.recalled.reprise:
		case state.print != 0 && g.EmitAt(root).Accepted() && (!known || state.print != earlier.state):
			return false
		case !known:
		case !earlier.done:
			return false
		case now.print != earlier.print:
			// A durable task that goes back to its checkpoint may give a message a new timestamp.
			upset := now.place != earlier.place || now.assigns != earlier.assigns || now.restarts != earlier.restarts
			if !g.RouteOf(g.EmitAt(root)).Component.Durable || g.Places.At(earlier.place).Task != g.Shape(root).Task || !upset {
				return false
			}
		}
	}
	return true
}

// stateOfTree has a print of the tuples that went to bolts with state or came from them, and says whether any may have changed it.
type stateOfTree struct {
	print   uint32
	changed bool
}

// statesOfTrees is by emit, or empty in a run without state.
func (g *Graph) statesOfTrees() []stateOfTree {
	if len(g.Topology.WithState()) == 0 {
		return []stateOfTree{}
	}
	states := make([]stateOfTree, g.realEmits)
	for position := range g.realCopies {
		c := g.Copy(position)
		leg, bolt, state := g.LegOf(c), g.BoltOf(c), &states[c.emit]
		if !bolt.HasState() && !leg.Route.Component.HasKeyedState() {
			continue
		}
		state.print += uint32(flat.Hash([2]uint64{g.printOf(g.EmitOf(c).Span), uint64(leg.Route.Component.Number)})) | 1
		state.changed = state.changed || g.SurvivalOf(g.ApplyOf(c)) != Undone || bolt.HasOwnState() && g.Handler(c) != nil ||
			leg.Route.Opaque && g.Effect(c) == evidence.Repeated || leg.Route.Anchors > 1
	}
	for _, span := range slices.Backward(g.LeavesLast) {
		below := states[g.node[span]]
		for c, live := range g.AnchoredCopies(span) {
			if live && c.emit != None {
				above := &states[c.emit]
				above.print, above.changed = above.print+below.print, above.changed || below.changed
			}
		}
	}
	return states
}

// rememberMessages takes those in view.
func (g *Graph) rememberMessages() {
	past, states := &g.past.messages, g.statesOfTrees()
	for _, m := range g.messages.All() {
		if !g.Has(m.LastRoot) {
			continue
		}
		id, values, both := g.keysOf(m.LastRoot)
		if m.recalled.reprise {
			if earlier, known := g.memos[id]; known {
				now := g.memoOf(m.LastRoot)
				now.state, now.done, now.repeated = earlier.state, earlier.done, true
				past.add(id, now, g.past.Messages)
			}
			continue
		}
		now := g.memoOf(m.LastRoot)
		now.done, now.repeated = m.Done, m.replayed
		for n := 0; len(states) > 0 && n < len(g.AttemptsOf(m.LastRoot)); n++ {
			if root := g.AttemptsOf(m.LastRoot)[n]; g.EmitAt(root).Accepted() {
				now.state = states[g.node[root]].print
			}
		}
		if !g.isAmbiguous(m) {
			past.add(id, now, g.past.Messages)
			continue
		}
		if past.add(both, now, g.past.Messages); m.Done {
			past.add(id, now, g.past.Messages)
			past.add(values, now, g.past.Messages)
		}
	}
}
