package flat

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestListTakesValuesInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all List[int]
	var want []int
	for _, n := range []int{0, 1, 7, chunkSize, 3*chunkSize + 5, 2} {
		for _, shuffled := range []bool{false, true} {
			var list List[int]
			var order []int32
			for i, from := range random.Perm(n) {
				if list.Append(10 * i); shuffled {
					order, i = append(order, int32(from)), from
				}
				want = append(want, 10*i)
			}
			if all.Take(&list, order); list.Len() != 0 {
				t.Fatalf("%d values are left", list.Len())
			}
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
	var keys []int
	var wanted []int32
	pairs := NewPairs(5000)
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
		if got := texts.AddAll(nil, 1, func(int32) []byte { return text })[0]; got != want || !bytes.Equal(texts.At(got), text) {
			t.Fatalf("Texts.AddAll(%d) = %d; want %d", key, got, want)
		}
		if got, isNew := pairs.Add(int32(key/4), int32(key%4)); got != want || isNew == seen {
			t.Fatalf("Pairs.Add(%d) = %d, %v; want %d, %v", key, got, isNew, want, !seen)
		}
		keys, wanted = append(keys, key), append(wanted, want)
	}
	var bulk Set[int]
	var got []int32
	for some := range slices.Chunk(keys, 777) {
		got = bulk.AddAll(got, some)
	}
	if !slices.Equal(got, wanted) {
		t.Fatal("Set.AddAll and Set.Add differ")
	}
}

func TestAPoolKeepsOnlyTheLastListsChunks(t *testing.T) {
	var pool Pool[int32]
	for range 5 {
		var l List[int32]
		for range 3 {
			l.Extend(chunkSize)
		}
		pool.Recycle(&l)
	}
	if len(pool.chunks) != 3 {
		t.Errorf("it has %d chunks, want 3", len(pool.chunks))
	}
}
