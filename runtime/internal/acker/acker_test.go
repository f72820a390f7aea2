package acker

import (
	"math/rand/v2"
	"testing"

	"github.com/stormproof/stormproof/internal/contract"
)

// node is a copy in a naive model of tuple trees.
type node struct {
	Anchor
	ackID    uint64
	children []*node
}

// receipt is R(copy) by the contract's recursion.
func (n *node) receipt() uint64 {
	sum := contract.Reduce(n.ackID)
	for _, child := range n.children {
		sum = contract.Add(sum, child.receipt())
	}
	return sum
}

func (n *node) heardAll(heard map[*node]bool) bool {
	all := heard[n]
	for _, child := range n.children {
		all = all && child.heardAll(heard)
	}
	return all
}

func TestRootsSettleOnTheirLastAckInAnyOrder(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		table, tops := NewTable(), map[uint64]*node{}
		var nodes []*node
		for id := range uint64(1 + random.IntN(4)) {
			top := &node{Anchor: Anchor{Edges: random.Uint64(), Trees: []Tree{{Root: id, Weight: 1}}}, ackID: random.Uint64()}
			table.Add(&Root{ID: id, Edges: top.Edges})
			tops[id], nodes = top, append(nodes, top)
		}
		for range random.IntN(8) {
			copies := []*node{{}, {}}[:1+random.IntN(2)]
			var edges uint64
			for _, c := range copies {
				c.Edges, c.ackID = random.Uint64(), random.Uint64()
				edges ^= c.Edges
			}
			var anchors []*Anchor
			for _, i := range random.Perm(len(nodes))[:1+random.IntN(min(3, len(nodes)))] {
				anchors, nodes[i].children = append(anchors, &nodes[i].Anchor), append(nodes[i].children, copies...)
			}
			trees := Join(anchors, edges)
			for _, c := range copies {
				c.Trees = trees
			}
			nodes = append(nodes, copies...)
		}

		heard := map[*node]bool{}
		for _, i := range random.Perm(len(nodes)) {
			n := nodes[i]
			heard[n] = true
			for j, tree := range n.Trees {
				settled, top := table.Apply(n.Ack(j, n.ackID)), tops[tree.Root]
				if (settled != nil) != top.heardAll(heard) {
					t.Fatalf("seed %d: settled is %v, but all acks heard is %v", seed, settled != nil, top.heardAll(heard))
				}
				if settled != nil && settled.Receipt != top.receipt() {
					t.Fatalf("seed %d: the receipt is %x, want %x", seed, settled.Receipt, top.receipt())
				}
			}
		}
		if _, waiting := table.NextDeadline(); waiting {
			t.Fatalf("seed %d: a root never settled", seed)
		}
	}
}

func TestFailSettlesOnceAndLaterAnswersDoNothing(t *testing.T) {
	table := NewTable()
	table.Add(&Root{ID: 7, Edges: 5})
	if table.Apply(Answer{Kind: Fail, Root: 7}) == nil {
		t.Error("a fail did not settle its root")
	}
	if table.Apply(Answer{Kind: Ack, Root: 7, Edges: 5}) != nil {
		t.Error("the root settled again")
	}
}

func TestRootsExpireAtTheirDeadlinesAndNoSooner(t *testing.T) {
	table := NewTable()
	for id := range uint64(3) {
		table.Add(&Root{ID: id, Edges: 1, Deadline: 10 * int64(id+1)})
	}
	table.Apply(Answer{Kind: Ack, Root: 0, Edges: 1})
	if root := table.Expire(19); root != nil {
		t.Errorf("root %d expired early", root.ID)
	}
	if root := table.Expire(20); root == nil || root.ID != 1 {
		t.Errorf("got %v, want root 1", root)
	}
	if deadline, _ := table.NextDeadline(); deadline != 30 {
		t.Errorf("the next deadline is %d, want 30", deadline)
	}
}
