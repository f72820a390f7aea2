package graph

import (
	"cmp"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// Life is one owner's time with the keyed state of a task.
type Life struct {
	Restore int32
	// From is the last store or restore of the surviving chain that is not above the restored revision, or None.
	From   int32
	stores []int32
}

// Revision is what became of a store, or of a restore that a chain begins with.
type Revision struct {
	Span int32
	// CutBy is the restore that went on without it, or None.
	CutBy int32
	// Sure is set when something shows that it was stored: a later store of its life, a restore, or an ack.
	Sure bool
	// acked is set if an ack does.
	acked bool
}

// Survival says whether the state that a task ended with has the changes of an apply.
type Survival uint8

// The survivals. A change is InDoubt if it is in the last life's last store, and that is not Sure.
const (
	Undone Survival = iota
	InDoubt
	Kept
)

func (g *Graph) addState() {
	lives := g.listLives()
	if len(lives) > 0 {
		g.Lives = map[int64][]Life{}
	}
	// Clocks only order the lives that wrongly share a number.
	slices.SortFunc(lives, func(a, b *Life) int {
		return cmp.Or(cmp.Compare(g.Shape(a.Restore).Life, g.Shape(b.Restore).Life), cmp.Compare(g.End(a.Restore), g.End(b.Restore)), cmp.Compare(a.Restore, b.Restore))
	})
	chains := map[int64][]int32{}
	for _, life := range lives {
		task := g.Shape(life.Restore).Task
		chains[task] = append(g.cutBack(chains[task], life), life.stores...)
		g.Lives[task] = append(g.Lives[task], *life)
	}
}

// listLives also joins each apply to its copy, and to the next store of its life.
func (g *Graph) listLives() (lives []*Life) {
	current, unstored := make([]*Life, g.Places.Len()), make([][]int32, g.Places.Len())
	for i, shape := range g.Each(evidence.Restore, evidence.Apply, evidence.Store) {
		if shape.Op == evidence.Apply {
			if g.addApply(i); shape.Word == evidence.Applied {
				unstored[shape.Place] = append(unstored[shape.Place], i)
			}
			continue
		}
		acked := g.past.sure[g.HandleOf(i)]
		g.node[i], g.revisions = int32(len(g.revisions)), append(g.revisions, Revision{Span: i, CutBy: None, Sure: acked, acked: acked})
		if shape.Op == evidence.Restore {
			current[shape.Place] = &Life{Restore: i, From: None}
			lives = append(lives, current[shape.Place])
		} else {
			g.addStore(i, current[shape.Place], unstored[shape.Place])
		}
		unstored[shape.Place] = unstored[shape.Place][:0]
	}
	return lives
}

func (g *Graph) addApply(apply int32) {
	if g.node[apply] = None; g.applies == nil {
		g.applies = slices.Repeat([]int32{None}, int(g.copies.Len()))
	}
	if c := g.CopyApplied(apply); c != nil && g.ApplyOf(c) == None {
		g.applies[g.node[c.Transfer]] = apply
	}
}

func (g *Graph) addStore(store int32, life *Life, applies []int32) {
	revision := g.RevisionAt(store)
	for _, apply := range applies {
		g.node[apply] = g.node[store]
		if c := g.CopyApplied(apply); c != nil && g.Acked(c) && g.Before(store, c.Answer) {
			revision.Sure, revision.acked = true, true
		}
	}
	if life == nil {
		return
	}
	if len(life.stores) > 0 {
		g.RevisionAt(life.stores[len(life.stores)-1]).Sure = true
	}
	life.stores = append(life.stores, store)
}

// cutBack returns the chain that a life goes on from. A restore that is not in it is added, so that one mistake is found once.
func (g *Graph) cutBack(chain []int32, life *Life) []int32 {
	for ; len(chain) > 0; chain = chain[:len(chain)-1] {
		last := g.RevisionAt(chain[len(chain)-1])
		if g.Revision(last.Span) <= g.Revision(life.Restore) {
			life.From, last.Sure = last.Span, true
			break
		}
		last.CutBy = life.Restore
	}
	if g.Follows(*life) {
		return chain
	}
	g.RevisionAt(life.Restore).Sure = true
	return append(chain, life.Restore)
}

// Follows reports whether a life restored a revision of the surviving chain, with the content that it had there.
func (g *Graph) Follows(life Life) bool {
	return life.From != None && g.Revision(life.From) == g.Revision(life.Restore) && g.Value(life.From) == g.Value(life.Restore)
}

// Inherits reports whether a task's first life went on from an earlier run's state.
func (g *Graph) Inherits(task int64) bool {
	return len(g.Lives[task]) > 0 && g.Shape(g.Lives[task][0].Restore).Word == evidence.Inherited
}

// RevisionAt returns the Revision of a restore or a store. For an apply it is that of the store with its changes, or nil.
func (g *Graph) RevisionAt(span int32) *Revision {
	if g.node[span] == None {
		return nil
	}
	return &g.revisions[g.node[span]]
}

// SurvivalOf takes an apply or None.
func (g *Graph) SurvivalOf(apply int32) Survival {
	if apply == None {
		return Undone
	}
	switch revision := g.RevisionAt(apply); {
	case revision == nil || revision.CutBy != None:
		return Undone
	case revision.Sure:
		return Kept
	}
	return InDoubt
}

// CopyApplied returns the copy of an apply, or nil if its parent is no transfer.
func (g *Graph) CopyApplied(apply int32) *Copy {
	if parent := g.Parent(apply); parent != None && g.Op(parent) == evidence.Transfer {
		return g.CopyAt(parent)
	}
	return nil
}

// ApplyOf returns a copy's first apply, or None.
func (g *Graph) ApplyOf(c *Copy) int32 {
	if g.applies == nil || c.Transfer == None {
		return None
	}
	return g.applies[g.node[c.Transfer]]
}

// Effect returns the outcome of a copy's first apply, or "".
func (g *Graph) Effect(c *Copy) evidence.Word {
	if apply := g.ApplyOf(c); apply != None {
		return g.Shape(apply).Word
	}
	return ""
}

// PassedOver reports whether the engine kept a copy from its bolt, since the keyed state had no need of it.
func (g *Graph) PassedOver(c *Copy) bool {
	effect := g.Effect(c)
	return effect != "" && effect != evidence.Applied
}
