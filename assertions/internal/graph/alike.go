package graph

import (
	"cmp"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// Pair is the last roots of two messages that may in truth be one.
type Pair struct{ Earlier, Later int32 }

// trait is an id or a digest of one spout's roots.
type trait struct {
	spout *evidence.Component
	isID  bool
	value uint64
}

func (g *Graph) traitsOf(root int32) [2]trait {
	spout := g.RouteOf(g.EmitAt(root)).Component
	return [2]trait{{spout, false, g.Value(root)}, {spout, true, uint64(g.TextNumber(root))}}
}

func (g *Graph) isAmbiguous(m *Message) bool {
	return !g.HasUniqueIDs(g.RouteOf(g.EmitAt(m.LastRoot)).Component)
}

// findLookAlikes notes a done message for each id and digest of an unfinished one.
func (g *Graph) findLookAlikes() {
	g.doneWith = map[trait]int32{}
	for _, m := range g.messages.All() {
		if !m.Done && g.isAmbiguous(m) {
			for _, t := range g.traitsOf(m.LastRoot) {
				g.doneWith[t] = None
			}
		}
	}
	if len(g.doneWith) == 0 {
		return
	}
	for _, m := range g.messages.All() {
		for _, t := range g.traitsOf(m.LastRoot) {
			if _, wanted := g.doneWith[t]; wanted && m.Done && !g.judged(m.LastRoot) {
				g.doneWith[t] = m.LastRoot
			}
		}
	}
}

// LookAlike returns the root of a done message that may have made an unfinished one good, or None.
func (g *Graph) LookAlike(m *Message) int32 {
	for _, t := range g.traitsOf(m.LastRoot) {
		if root, wanted := g.doneWith[t]; wanted && root != None && !m.Done {
			return root
		}
	}
	return None
}

// HasLookAlike is also true of one that an earlier window has judged.
func (g *Graph) HasLookAlike(m *Message) bool {
	return !m.Done && (m.recalled.alike || g.LookAlike(m) != None)
}

// PerhapsReplayed pairs each message without unique ids with one that may be its
// replay: the next of its task with the same id and digest, or else a look-alike.
func (g *Graph) PerhapsReplayed() (pairs []Pair) {
	var ids *flat.Pairs
	var first flat.List[int32]
	recurring := map[int32][]int32{}
	for m := range g.Messages() {
		if !g.isAmbiguous(m) {
			continue
		}
		if ids == nil {
			ids = flat.NewPairs(g.Texts())
		}
		if id, isNew := ids.Add(g.TextNumber(m.LastRoot), int32(g.Shape(m.LastRoot).Task)); isNew {
			first.Append(m.LastRoot)
		} else if recurring[id] == nil {
			recurring[id] = []int32{*first.At(id), m.LastRoot}
		} else {
			recurring[id] = append(recurring[id], m.LastRoot)
		}
	}
	paired := map[int32]bool{}
	for _, roots := range recurring {
		slices.SortFunc(roots, func(a, b int32) int {
			return cmp.Or(cmp.Compare(g.Value(a), g.Value(b)), cmp.Compare(g.End(a), g.End(b)), cmp.Compare(a, b))
		})
		for i, root := range roots[1:] {
			if g.Value(root) == g.Value(roots[i]) && g.Shape(root).Stream == g.Shape(roots[i]).Stream {
				pairs, paired[roots[i]] = append(pairs, Pair{roots[i], root}), true
			}
		}
	}
	pairs = append(pairs, g.alikePairs(paired)...)
	slices.SortFunc(pairs, func(a, b Pair) int { return cmp.Compare(a.Earlier, b.Earlier) })
	return pairs
}

// alikePairs is for the messages that were not seen through, and are not paired yet.
func (g *Graph) alikePairs(paired map[int32]bool) (pairs []Pair) {
	unheard := map[trait][]int32{}
	for m := range g.Messages() {
		switch {
		case m.Done && m.Acked, paired[m.LastRoot]:
		case g.LookAlike(m) != None:
			pairs = append(pairs, Pair{m.LastRoot, g.LookAlike(m)})
		case m.Done && g.isAmbiguous(m): // its spout never heard so, and may have sent it again under a fresh id
			digest := g.traitsOf(m.LastRoot)[0]
			unheard[digest] = append(unheard[digest], m.LastRoot)
		}
	}
	for m := range g.Messages() {
		if len(unheard) == 0 {
			break
		}
		if digest := g.traitsOf(m.LastRoot)[0]; m.Acked {
			for _, root := range unheard[digest] {
				pairs = append(pairs, Pair{root, m.LastRoot})
			}
			delete(unheard, digest)
		}
	}
	return pairs
}
