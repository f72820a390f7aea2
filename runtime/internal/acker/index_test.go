package acker

import (
	"math/rand/v2"
	"testing"
)

func TestTheIndexAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var x index
	want := map[uint64]*Root{}
	for range 100_000 {
		id := random.Uint64N(300) << random.UintN(12) // many share their low bits
		if got := x.find(id); got != want[id] {
			t.Fatalf("root %d: found %v, want %v", id, got, want[id])
		}
		if root := want[id]; root != nil {
			x.remove(root)
			delete(want, id)
		} else {
			want[id] = &Root{ID: id}
			x.add(want[id])
		}
	}
}
