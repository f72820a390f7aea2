package acker

import "github.com/stormproof/stormproof/internal/contract"

// Anchor is the acking state of a copy that a bolt has not yet answered.
type Anchor struct {
	// Edges is its own edge, with those of children that are owed to all of Trees.
	Edges uint64
	// Trees is shared with other copies, and never changed.
	Trees []Tree
	// apiece holds, by position in Trees, the edges that are owed to one. It is nearly always nil.
	apiece *[]uint64
}

// Join returns the trees of a tuple that is anchored to the given distinct
// copies, and whose own copies' edges XOR to edges. In each tree, the first
// anchor that is in it will report those edges with its ack.
func Join(anchors []*Anchor, edges uint64) []Tree {
	if len(anchors) == 0 {
		return nil
	}
	anchors[0].Edges ^= edges
	if len(anchors) == 1 {
		return anchors[0].Trees
	}
	trees := make([]Tree, 0, len(anchors))
	position := make(map[uint64]int, len(anchors))
	for i, anchor := range anchors {
		for j, tree := range anchor.Trees {
			if at, known := position[tree.Root]; known {
				trees[at].Weight = contract.Add(trees[at].Weight, tree.Weight)
				continue
			}
			position[tree.Root] = len(trees)
			trees = append(trees, tree)
			if i > 0 {
				anchor.owe(j, edges)
			}
		}
	}
	return trees
}

func (a *Anchor) owe(tree int, edges uint64) {
	if len(a.Trees) == 1 {
		a.Edges ^= edges
		return
	}
	if a.apiece == nil {
		a.apiece = new(make([]uint64, len(a.Trees)))
	}
	(*a.apiece)[tree] ^= edges
}

// Ack returns what the copy's ack, with the given span id, tells Trees[tree].
func (a *Anchor) Ack(tree int, spanID uint64) Answer {
	t, edges := a.Trees[tree], a.Edges
	if a.apiece != nil {
		edges ^= (*a.apiece)[tree]
	}
	return Answer{Kind: Ack, Spout: t.Spout, Root: t.Root, Edges: edges, Share: contract.Mul(t.Weight, spanID)}
}
