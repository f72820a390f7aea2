package assertions_test

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

var windowSeeds = flag.Uint64("window-seeds", 20, "how many histories of each kind to judge in windows")

const roomy = 1 << 20

// longRun has more rounds than a window, and is correct, broken or damaged.
func longRun(random *rand.Rand) (spans []*span, sound bool) {
	if spans = randomRounds(random, 8); random.IntN(4) == 0 {
		return spans, true
	}
	return mutated(random, spans), false
}

// rewindingRun has a spout with positions that now and then goes back to a commit, and a bolt that emits outside every tree.
func rewindingRun(random *rand.Rand) (spans []*span, sound bool) {
	s := spantest.NewScene(pick(random, nil, nil, notDurable, uniqueIDs)...)
	s.W1.Start.Set("contract", 2)
	s.W1.Resume(0)
	careless, silent, loosens, committed := random.IntN(2) == 0, random.IntN(2) == 0, random.IntN(2) == 0, 0
	slips := func() bool { return careless && random.IntN(25) == 0 }
	for offset := 0; offset < 25; offset++ {
		task := near + random.IntN(2)
		root := s.Root(fmt.Sprint(offset), task).At(offset).Digest(offset)
		if slips() {
			root.Digest(1000 + len(s.Spans))
		}
		transfer := host(s, task).Transfer(root, task)
		if loosens {
			if handed := s.W2.Transfer(host(s, task).Emit(task, sink), sink); !silent && !slips() {
				s.W2.Ack(handed)
			}
		}
		if random.IntN(8) > 0 {
			s.W1.Settle(root, "acked", host(s, task).Ack(transfer))
		} else if host(s, task).Fail(transfer); slips() {
			s.W1.Settle(root, "failed")
		} else {
			s.W1.Settle(root, "failed")
			offset--
		}
		switch random.IntN(12) {
		case 0, 1, 2:
			committed = offset + 1
			s.W1.Commit(committed)
		case 3:
			s.W1.Error(spout).Set("outcome", "restarted")
			s.W1.Resume(committed)
			offset = committed - 1
		}
	}
	return s.End(), !careless
}

func stateRun(random *rand.Rand) (spans []*span, sound bool) {
	flaw := pick(random, "", "", "", forgetsTuples, acksEarly, goesBack, mergesWords, staleEarly, keepsOutputs, variesOutputs)
	spans, _ = newModelOf(random, flaw, 6).run()
	return spans, flaw == ""
}

// groupRun is never blurred in good conditions, whatever its consumers do.
func groupRun(random *rand.Rand) (spans []*span, sound bool) { return randomGroup(random), true }

// inBatches cuts spans into requests. If unruly, some come late, twice or out of order.
func inBatches(random *rand.Rand, spans []*span, unruly bool) (batches [][]*span) {
	for size := 1 + random.IntN(12); len(spans) > 0; spans = spans[min(size, len(spans)):] {
		batches = append(batches, spans[:min(size, len(spans))])
	}
	for n := random.IntN(8); unruly && n > 0; n-- {
		from := random.IntN(len(batches))
		batch := batches[from]
		if random.IntN(2) == 0 {
			batches = slices.Delete(batches, from, from+1)
		}
		batches = slices.Insert(batches, min(len(batches), max(0, from-3+random.IntN(pick(random, 8, 100)))), batch)
	}
	return batches
}

// watched also reports whether a result on the way was a Fail, and how many spans were let go.
func watched(t *testing.T, batches [][]*span, records map[*span][]byte, opts options, looksEvery int) (result *assertions.Result, failed bool, letGo int) {
	t.Helper()
	watch, err := assertions.NewWatch(opts)
	if err != nil {
		t.Fatal(err)
	}
	processes := map[string]bool{}
	for n, batch := range batches {
		for _, s := range batch {
			if records[s] == nil {
				records[s] = spantest.JSON([]*span{s})
			}
			if _, err := watch.Add(records[s]); err != nil {
				t.Fatal(err)
			}
		}
		if processes[batch[0].Process] = true; n%looksEvery == looksEvery-1 {
			watch.SoFar(func(r *assertions.Result) {
				if failed = failed || r.Verdict == assertions.Fail; n%7 == 0 {
					writeAll(t, r)
				}
			})
		}
	}
	for process := range processes {
		through, kept := watch.Held(process)
		letGo += int(through) - len(kept)
	}
	if result, err = watch.Finish(); err != nil {
		t.Fatal(err)
	}
	return result, failed, letGo
}

func writeAll(t *testing.T, r *assertions.Result) {
	t.Helper()
	if err := cmp.Or(r.WriteText(io.Discard), r.WriteJUnit(io.Discard)); err != nil {
		t.Fatal(err)
	}
}

// substance is all of a result that does not depend on its windows.
func substance(result *assertions.Result) string {
	a, run := result.Account, result.Runs[0]
	words := []any{result.Verdict, []int{a.Done, a.Rejected, a.Owed, a.Lost}, a.Open > 0, a.Untracked.Lost, a.Untracked.Open > 0, run.Spans, run.Totals}
	for _, rule := range run.Rules {
		words = append(words, rule.ID, rule.Verdict)
	}
	for _, warning := range run.Warnings {
		words = append(words, "~"+warning.ID)
	}
	return fmt.Sprintln(words...)
}

func TestEveryWindowSizeGivesTheNaiveVerdict(t *testing.T) {
	for name, history := range map[string]func(*rand.Rand) ([]*span, bool){"trees": longRun, "state": stateRun, "positions": rewindingRun, "consumers": groupRun} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var judged, blurred, spansSeen, spansLetGo int
			for seed := range *windowSeeds {
				random := rand.New(rand.NewPCG(seed, 16))
				spans, sound := history(random)
				records := map[*span][]byte{}
				whole := verify(t, spans, options{Whole: true})
				if name == "trees" || name == "state" {
					compareWithNaive(t, fmt.Sprint("seed ", seed), spans, map[string]bool{})
				}
				for window := 1; window < 2*len(spans); window += 1 + window*2/3 {
					// An impatient verifier lets go of what it only has not seen yet, and a cramped one forgets.
					patience, room := pick(random, 0, time.Hour), pick(random, roomy, roomy, roomy, 2)
					opts := assertions.InWindows(options{}, window, pick(random, 0, window), room, patience)
					result, failed, letGo := watched(t, inBatches(random, spans, random.IntN(2) == 0), records, opts, pick(random, 1, 5, roomy, roomy))
					where := fmt.Sprintf("seed %d, window %d, patience %v, room %d", seed, window, patience, room)
					judged, spansSeen, spansLetGo = judged+1, spansSeen+len(spans), spansLetGo+letGo
					switch {
					case result.Runs[0].Blurred && sound && patience > 0 && room == roomy:
						t.Fatalf("%s: no span was too late, and no bound was reached, but\n%s", where, asText(t, result))
					case result.Runs[0].Blurred:
						if blurred++; result.Verdict != assertions.Inconclusive && result.Verdict != whole.Verdict || result.Verdict == assertions.Pass {
							t.Fatalf("%s: got\n%s\nwant\n%s", where, asText(t, result), asText(t, whole))
						}
					case result.Verdict != whole.Verdict, room == roomy && (patience > 0 || whole.Verdict != assertions.Fail) && substance(result) != substance(whole):
						t.Fatalf("%s:\n got %swant %s\ngot\n%s\nwant\n%s", where, substance(result), substance(whole), asText(t, result), asText(t, whole))
					}
					if failed && whole.Verdict == assertions.Pass && patience > 0 {
						t.Fatalf("%s: a correct run failed on its way", where)
					}
					if window < 10 {
						if err := result.WriteHTML(io.Discard); err != nil {
							t.Fatal(err)
						}
					}
				}
			}
			t.Logf("%d judgements, %d blurred; %d of %d spans let go", judged, blurred, spansLetGo, spansSeen)
			if blurred*3 > judged || spansLetGo*10 < spansSeen {
				t.Error("too few were decided, or too little was let go, for this to show much")
			}
		})
	}
}
