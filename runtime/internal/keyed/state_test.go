package keyed

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/tracing"
)

func spell(m memory) string {
	return fmt.Sprint(*m.sources[0], *m.sources[1], m.recent, m.older, m.count, m.memoSize)
}

func TestRecordsAndSnapshotsBuildTheSameState(t *testing.T) {
	random, state, want := rand.New(rand.NewPCG(1, 2)), New(), map[string]string{}
	var log []byte
	for n := range int64(3000) {
		step := maps.Clone(want)
		for range random.IntN(4) {
			key, value := fmt.Sprint(random.IntN(20)), []string{"", "a", "b"}[random.IntN(3)]
			if state.Table("t").Put(key, value); value == "" {
				delete(step, key)
			} else {
				step[key] = value
			}
		}
		if random.IntN(4) == 0 {
			state.Undo()
			continue
		}
		l := &cargo.Lineage{Source: uint64(n % 2), Offset: n, ID: uint64(n % 2 * n), Horizon: cargo.Horizon{Floor: n / 100 * 90, Holes: []int64{2}}}
		if want, log = step, state.Remember(state.Keep(log), l, fmt.Sprint(n)); n%700 == 0 {
			log = state.Snapshot()
		}
	}
	loaded := New()
	if err := loaded.Load(string(log)); err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(loaded.Table("t").values, want) || loaded.Digest() != state.Digest() || spell(loaded.memory) != spell(state.memory) {
		t.Errorf("got %v, want %v, with the same digest and memory", loaded.Table("t").values, want)
	}
	for i := range log {
		_ = New().Load(string(log[i:min(i+40, len(log))])) // whatever it makes of this, it returns
	}
}

func TestMemoryDoesNotGrowWithTheRun(t *testing.T) {
	for _, id := range []uint64{0, 1} {
		state, largest := New(), 0
		for n := range int64(8 * fewestRecent) {
			state.Remember(nil, &cargo.Lineage{Offset: n, ID: id * uint64(n+1), Horizon: cargo.Horizon{Floor: n / 100 * 100, Holes: []int64{0}}}, "")
			largest = max(largest, state.count+len(state.recent)+len(state.older))
		}
		if largest > 101+2*int(id)*fewestRecent {
			t.Errorf("it remembered %d tuples", largest)
		}
	}
}

func TestRecall(t *testing.T) {
	state := New()
	state.Remember(nil, &cargo.Lineage{Offset: 2}, "two")
	state.Remember(nil, &cargo.Lineage{Offset: 3}, "three")
	state.Remember(nil, &cargo.Lineage{Offset: 7, Horizon: cargo.Horizon{Floor: 5, Holes: []int64{2}}}, "seven")
	// Another life of the spout gives up what the first has seen through.
	state.Remember(nil, &cargo.Lineage{Offset: 8, ID: 80, Horizon: cargo.Horizon{Floor: 6, Holes: []int64{2, 3}}}, "eight")
	for l, want := range map[*cargo.Lineage]string{
		nil: "applied ", {Offset: 2}: "repeated two", {Offset: 2, Path: 1}: "applied ", {Offset: 3}: "stale ", {Offset: 6}: "applied ",
		{Offset: 7}: "repeated seven", {Source: 1, Offset: 3}: "applied ", {Source: 1, ID: 80}: "repeated eight",
	} {
		if effect, memo := state.Recall(l); fmt.Sprint(effect, " ", memo) != want {
			t.Errorf("%+v: got %s %s, want %s", l, effect, memo, want)
		}
	}
	state.Inherit()
	for offset, want := range map[int64]tracing.Effect{3: tracing.Inherited, 6: tracing.Applied, 8: tracing.Inherited, 9: tracing.Applied} {
		if effect, _ := state.Recall(&cargo.Lineage{Offset: offset}); effect != want {
			t.Errorf("offset %d is %s in the next run", offset, effect)
		}
	}
}

func TestEncodeRefusesWhatWouldNotComeBack(t *testing.T) {
	type stamped struct {
		time.Time
		Count int
	}
	type public struct {
		Count int `json:"-"`
	}
	type sound struct {
		Kept    int `json:"-" cbor:"kept"`
		Scratch int `cbor:"-"`
		At      struct{ time.Time }
	}
	for says, value := range map[string]any{"stamped.Count": stamped{}, "public.Count": []public{}, "": sound{}} {
		if _, err := Encode(value); (err == nil) != (says == "") || !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%T: got %v, want %q", value, err, says)
		}
	}
}
