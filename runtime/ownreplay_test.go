package runtime_test

import (
	"context"
	"testing"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

// scripted emits its first values at once, and then takes one step for each
// failure that it hears of. All its messages have the id "k".
type scripted struct {
	first  []any
	onFail []func(out *runtime.SpoutCollector)
	out    *runtime.SpoutCollector
}

func (s *scripted) Next(_ context.Context, out *runtime.SpoutCollector) error {
	for s.out = out; len(s.first) > 0; s.first = s.first[1:] {
		emitting(s.first[0])(out)
	}
	return runtime.ErrExhausted
}

func (s *scripted) Ack(string) {}

func (s *scripted) Fail(string) {
	if len(s.onFail) > 0 {
		s.onFail[0](s.out)
		s.onFail = s.onFail[1:]
	}
}

func emitting(value any) func(*runtime.SpoutCollector) {
	return func(out *runtime.SpoutCollector) {
		if err := out.Emit("k", value); err != nil {
			panic(err)
		}
	}
}

func TestOnlyTheSameWorkCountsAsAReplay(t *testing.T) {
	t.Parallel()
	type steps = []func(*runtime.SpoutCollector)
	nothing, giveUp := func(*runtime.SpoutCollector) {}, func(out *runtime.SpoutCollector) { out.GiveUp("k", "enough") }
	for name, c := range map[string]struct {
		spout    scripted
		unique   bool
		attempts []string
		givenUp  int
	}{
		"a reused id":            {spout: scripted{first: []any{"a"}, onFail: steps{emitting("b")}}, attempts: []string{`["a"]|1`, `["b"]|1`}},
		"a unique id":            {spout: scripted{first: []any{"a"}, onFail: steps{emitting("b")}}, unique: true, attempts: []string{`["a"]|1`, `["b"]|2`}},
		"one id twice":           {spout: scripted{first: []any{"a", "b"}, onFail: steps{nothing, emitting("a")}}, attempts: []string{`["a"]|1`, `["b"]|1`, `["a"]|2`}},
		"one message twice":      {spout: scripted{first: []any{"a", "a"}, onFail: steps{emitting("a"), emitting("a")}}, attempts: []string{`["a"]|1`, `["a"]|1`, `["a"]|2`, `["a"]|2`}},
		"two given up under one": {spout: scripted{first: []any{"a", "b"}, onFail: steps{giveUp, giveUp}}, attempts: []string{`["a"]|1`, `["b"]|1`}, givenUp: 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			left := len(c.spout.first)
			topology := topologyOf(
				runtime.SpoutSpec{Name: "source", Fields: oneField, OwnReplay: true, UniqueIDs: c.unique, New: func() runtime.Spout { return &c.spout }},
				bolt("picky", from("source"), failing(func(any) bool { left--; return left >= 0 })))
			topology.RecordValues = true
			result := clustertest.Run(t, topology, 1)
			same(t, "attempts", result.Recorded(contract.OpEmit, contract.AttrValues, contract.AttrAttempt), c.attempts...)
			equal(t, "give-ups", len(result.Recorded(contract.OpGiveUp)), c.givenUp)
		})
	}
}
