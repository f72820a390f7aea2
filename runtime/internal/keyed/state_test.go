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
	return fmt.Sprint(*m.sources[0], *m.sources[1], m.recent.entries, m.older.entries, m.count, m.memoSize, m.legacy)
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
		if want, log = step, state.Remember(state.Keep(log), l, uint64(n), fmt.Sprint(n)); n%700 == 0 {
			state.Inherit(Ending{Partitions: map[uint64]Progress{0: {}}, Unfinished: true}, false)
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
			state.Remember(nil, &cargo.Lineage{Offset: n, ID: id * uint64(n+1), Horizon: cargo.Horizon{Floor: n / 100 * 100, Holes: []int64{0}}}, 0, "")
			largest = max(largest, state.count+len(state.recent.entries)+len(state.older.entries))
		}
		if largest > 101+2*int(id)*fewestRecent {
			t.Errorf("it remembered %d tuples", largest)
		}
	}
}

func TestRecall(t *testing.T) {
	state := New()
	state.Remember(nil, &cargo.Lineage{Offset: 2}, 0, "two")
	state.Remember(nil, &cargo.Lineage{Offset: 3}, 0, "three")
	state.Remember(nil, &cargo.Lineage{Offset: 7, Horizon: cargo.Horizon{Floor: 5, Holes: []int64{2}}}, 0, "seven")
	// Another life of the spout gives up what the first has seen through.
	state.Remember(nil, &cargo.Lineage{Offset: 8, ID: 80, Horizon: cargo.Horizon{Floor: 6, Holes: []int64{2, 3}}}, 0, "eight")
	for l, want := range map[*cargo.Lineage]string{
		nil: "applied ", {Offset: 2}: "repeated two", {Offset: 2, Path: 1}: "applied ", {Offset: 3}: "stale ", {Offset: 6}: "applied ",
		{Offset: 7}: "repeated seven", {Source: 1, Offset: 3}: "applied ", {Source: 1, ID: 80}: "repeated eight",
	} {
		if effect, memo := state.Recall(l); fmt.Sprint(effect, " ", memo) != want {
			t.Errorf("%+v: got %s %s, want %s", l, effect, memo, want)
		}
	}
	state.Inherit(Ending{Partitions: map[uint64]Progress{0: {}}}, false)
	for offset, want := range map[int64]tracing.Effect{3: tracing.Inherited, 6: tracing.Applied, 8: tracing.Inherited, 9: tracing.Applied} {
		if effect, _ := state.Recall(&cargo.Lineage{Offset: offset}); effect != want {
			t.Errorf("offset %d is %s in the next run", offset, effect)
		}
	}
}

func TestWhatThisRunAppliedIsNotInherited(t *testing.T) {
	state, below := New(), &cargo.Lineage{Offset: 1}
	state.Remember(nil, &cargo.Lineage{Offset: 2}, 0, "")
	state.Inherit(Ending{Partitions: map[uint64]Progress{0: {}}}, false)
	state.Remember(nil, below, 0, "")
	if effect, _ := state.Recall(below); effect != tracing.Repeated {
		t.Errorf("its replay is %s", effect)
	}
}

func TestMatch(t *testing.T) {
	five := &cargo.Lineage{Offset: 5}
	goOn := func(s *State, committed, reached int64, unfinished, asIs bool) {
		s.Inherit(Ending{map[uint64]Progress{0: {cargo.Horizon{Floor: reached}, committed}}, unfinished}, asIs)
	}
	for name, c := range map[string]struct {
		want tracing.Match
		play func(*State)
	}{
		"committed":            {"", func(s *State) { goOn(s, 6, 6, true, false) }},
		"not yet met":          {tracing.Awaiting, func(s *State) { goOn(s, 5, 5, true, true) }},
		"met":                  {tracing.Matched, func(s *State) { goOn(s, 5, 5, true, false); s.Meet(nil, five, 50) }},
		"met with other value": {tracing.Awaiting, func(s *State) { goOn(s, 5, 5, true, false); s.Meet(nil, five, 51) }},
		"passed, never met":    {tracing.Unmatched, func(s *State) { goOn(s, 5, 5, true, false); goOn(s, 6, 6, false, false); goOn(s, 7, 7, false, false) }},
		"taken as it is":       {"", func(s *State) { goOn(s, 5, 5, true, false); goOn(s, 6, 6, false, true) }},
		"a join, finished":     {"", func(s *State) { s.Remember(nil, nil, 0, ""); goOn(s, 6, 6, false, false); s.Remember(nil, nil, 0, "") }},
		"a join, unfinished":   {tracing.Unmatched, func(s *State) { s.Remember(nil, nil, 0, ""); goOn(s, 6, 6, true, true) }},
		"a join of forgotten":  {tracing.Unmatched, func(s *State) { goOn(s, 5, 6, true, false); s.Remember(nil, nil, 0, "") }},
		"no partition":         {tracing.Unmatched, func(s *State) { s.Inherit(Ending{Unfinished: true}, false) }},
	} {
		state := New()
		state.Remember(nil, five, 50, "")
		if c.play(state); state.Match() != c.want {
			t.Errorf("%s: got %q, want %q", name, state.Match(), c.want)
		}
	}
}

func TestNoTaskTakesForNewWhatAnotherForgot(t *testing.T) {
	ahead, behind, ending := New(), New(), Ending{Partitions: map[uint64]Progress{0: {}}}
	ahead.Remember(nil, &cargo.Lineage{Offset: 9, Horizon: cargo.Horizon{Floor: 9, Holes: []int64{0}}}, 0, "")
	ahead.AddTo(ending)
	behind.AddTo(ending)
	behind.Inherit(ending, false)
	for offset, want := range map[int64]tracing.Effect{0: tracing.Applied, 8: tracing.Inherited, 9: tracing.Applied} {
		if effect, _ := behind.Recall(&cargo.Lineage{Offset: offset}); effect != want {
			t.Errorf("offset %d is %s", offset, effect)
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
