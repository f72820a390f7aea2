package assertions_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// held is a copy that a bolt has, with how many paths lead to it from each root.
type held struct {
	transfer *span
	paths    map[*span]int
}

// randomRun is a correct run with joins, cycles, fails, timeouts and replays. It
// counts receipts from the roots down, as an engine does; the verifier sums from the leaves up.
func randomRun(random *rand.Rand) []*span { return randomRounds(random, 3) }

func randomRounds(random *rand.Rand, rounds int) []*span {
	s := spantest.NewScene(looped...)
	for round := range rounds {
		inputs := map[int][]held{}
		send := func(emit *span, task int, paths map[*span]int) {
			inputs[task] = append(inputs[task], held{host(s, task).Transfer(emit, task), paths})
		}
		var roots []*span
		for i := range 1 + random.IntN(3) {
			task := near + random.IntN(2)
			roots = append(roots, s.Root(fmt.Sprint(round, "-", i), task))
			send(roots[i], task, map[*span]int{roots[i]: 1})
		}
		counted, broken := map[*span][]*span{}, map[*span]bool{}
		for step := 0; len(inputs) > 0; step++ {
			tasks := slices.Sorted(maps.Keys(inputs))
			task := tasks[random.IntN(len(tasks))]
			batch, paths := inputs[task], map[*span]int{}
			delete(inputs, task)
			var anchors []*span
			for _, input := range batch {
				anchors = append(anchors, input.transfer)
				for root, n := range input.paths {
					paths[root] += n
				}
			}
			for n := random.IntN(3); n > 0 && step < 4; n-- {
				target := sink
				if task == sink {
					target = near + random.IntN(2)
				}
				send(host(s, task).Emit(task, target).Anchor(anchors...), target, paths)
			}
			for _, input := range batch {
				answerRandomly(random, host(s, task), input, counted, broken)
			}
		}
		for _, root := range roots {
			switch {
			case broken[root]:
				failAndReplay(s, root)
			case random.IntN(6) == 0:
				s.W1.Settle(root, "timed_out", counted[root][1:]...).End += time.Second
				s.W1.GiveUp(root)
			default:
				s.W1.Settle(root, "acked", counted[root]...)
			}
		}
	}
	return s.End()
}

func answerRandomly(random *rand.Rand, bolt *spantest.Process, input held, counted map[*span][]*span, broken map[*span]bool) {
	answer, fails := bolt.Ack, random.IntN(10) == 0
	if fails {
		answer = bolt.Fail
	}
	recorded := answer(input.transfer)
	for root, n := range input.paths {
		counted[root] = append(counted[root], slices.Repeat([]*span{recorded}, n)...)
		broken[root] = broken[root] || fails
	}
}

// eachSeed gives each property a run that passes.
func eachSeed(t *testing.T, seeds uint64, property func(*testing.T, *rand.Rand, []*span)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			spans := randomRun(random)
			if seed == 0 {
				spans = everyOp().Spans
			} else if seed%4 == 3 {
				spans, _ = newModel(random, "").run()
			}
			if result := verify(t, spans, options{}); result.Verdict != assertions.Pass {
				t.Fatal(asText(t, result))
			}
			property(t, random, spans)
		})
	}
}

// garble gives a few spans another's number, ids, parent or attribute, or adds a twin that differs so.
func garble(random *rand.Rand, spans []*span) []*span {
	spans = slices.Clone(spans)
	for range random.IntN(6) {
		i, other := random.IntN(len(spans)), spans[random.IntN(len(spans))]
		changed := *spans[i]
		changed.Attributes = maps.Clone(changed.Attributes)
		switch names := slices.Sorted(maps.Keys(other.Attributes)); random.IntN(6) {
		case 0:
			changed.Trace, changed.ID = other.Trace, other.ID
		case 1:
			changed.Trace, changed.Parent = other.Trace, other.ID
		case 2:
			changed.Process = other.Process
		case 3:
			changed.End = other.End
		default:
			name := names[random.IntN(len(names))]
			changed.Set(name, other.Attributes[name])
		}
		if random.IntN(2) == 0 {
			spans[i] = &changed
		} else {
			spans = append(spans, &changed)
		}
	}
	return spans
}

func TestOrderAndRepeatsChangeNothing(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, random *rand.Rand, correct []*span) {
		for range 5 {
			spans := garble(random, correct)
			want := verify(t, spans, options{})
			for range len(spans) / 3 {
				spans = append(spans, spans[random.IntN(len(spans))])
			}
			random.Shuffle(len(spans), func(i, j int) { spans[i], spans[j] = spans[j], spans[i] })
			if got := verify(t, spans, options{}); asJSON(t, got) != asJSON(t, want) {
				t.Fatalf("got\n%s\nwant\n%s", asText(t, got), asText(t, want))
			}
		}
	})
}

// expectInconclusive also denies each warning that the whole run does not have.
func expectInconclusive(t *testing.T, whole *assertions.Result, spans []*span) {
	t.Helper()
	opts := options{Strict: true}
	for _, warning := range whole.Runs[0].Warnings {
		opts.Allow = append(opts.Allow, warning.ID)
	}
	if result := verify(t, spans, opts); result.Verdict != assertions.Inconclusive {
		t.Fatal(asText(t, result))
	}
}

func TestLosingAnyOneSpanIsInconclusive(t *testing.T) {
	eachSeed(t, 4, func(t *testing.T, _ *rand.Rand, spans []*span) {
		whole := verify(t, spans, options{})
		for i := range spans {
			expectInconclusive(t, whole, slices.Concat(spans[:i], spans[i+1:]))
		}
	})
}

func TestLosingAnySpansIsInconclusive(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, random *rand.Rand, spans []*span) {
		whole := verify(t, spans, options{})
		for range 8 {
			share := random.Float64()
			kept := slices.DeleteFunc(slices.Clone(spans), func(*span) bool { return random.Float64() < share })
			if len(kept) > 0 && len(kept) < len(spans) {
				expectInconclusive(t, whole, kept)
			}
		}
	})
}

func TestAnyWrongReceiptFails(t *testing.T) {
	eachSeed(t, 10, func(t *testing.T, random *rand.Rand, spans []*span) {
		for _, settle := range spans {
			if receipt := settle.Attributes["receipt"]; settle.Attributes["outcome"] == "acked" {
				settle.Set("receipt", fmt.Sprintf("%016x", random.Uint64()))
				if got := rule(verify(t, spans, options{}).Runs[0], "sound-ack"); got.Violations != 1 {
					t.Fatalf("got %+v", got)
				}
				settle.Set("receipt", receipt)
			}
		}
	})
}
