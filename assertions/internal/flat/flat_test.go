package flat

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestListKeepsValuesThroughPermuteAndDrain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all List[int]
	var want []int
	for _, n := range []int{0, 1, 7, chunkSize, 3*chunkSize + 5, 2} {
		var list List[int]
		var order []int32
		for i, from := range random.Perm(n) {
			list.Append(10 * i)
			order, want = append(order, int32(from)), append(want, 10*from)
		}
		list.Permute(order)
		list.DrainInto(&all, func(value *int) { all.Append(*value) })
		if list.Len() != 0 {
			t.Fatalf("%d values are left", list.Len())
		}
	}
	if int(all.Len()) != len(want) {
		t.Fatalf("got %d values, want %d", all.Len(), len(want))
	}
	for i, value := range all.All() {
		if *value != want[i] {
			t.Fatalf("at %d: got %d, want %d", i, *value, want[i])
		}
	}
}

func TestSetsNumberKeysAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var set Set[int]
	var texts Texts
	numbers := map[int]int32{}
	for range 50_000 {
		key := random.IntN(20_000)
		text := fmt.Append(nil, key)
		if key%5000 == 1 {
			text = append(text, make([]byte, 2*pageSize)...)
		}
		want, seen := numbers[key]
		if !seen {
			want = int32(len(numbers))
			numbers[key] = want
		}
		if got, isNew := set.Add(key); got != want || isNew == seen || set.At(got) != key {
			t.Fatalf("Set.Add(%d) = %d, %v; want %d, %v", key, got, isNew, want, !seen)
		}
		if got, isNew := texts.Add(text); got != want || isNew == seen || !bytes.Equal(texts.At(got), text) {
			t.Fatalf("Texts.Add(%d) = %d, %v; want %d, %v", key, got, isNew, want, !seen)
		}
	}
}
