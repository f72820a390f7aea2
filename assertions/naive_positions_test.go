package assertions_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/spantest"
)

const logLength = 40

// randomGroup has consumers that are mostly sound read a log, from which records may vanish.
func randomGroup(random *rand.Rand) []*span {
	group := spantest.Group()
	members, careless := []consumer{group.Join("a"), group.Join("b")}, random.IntN(3) > 0
	slips := func() bool { return careless && random.IntN(8) == 0 }
	gone, committed := map[int]bool{3: true}, 0
	for range 1 + random.IntN(4) {
		p, at := pick(random, members...), committed
		if slips() {
			at = max(0, at+random.IntN(7)-3)
			pick(random, p.Jump, p.Resume)(at)
		} else {
			p.Resume(at)
		}
		var held []int
		for range random.IntN(20) {
			switch random.IntN(3) {
			case 0:
				for ; gone[at]; at++ {
				}
				from := at
				for end := min(at+3, logLength); at < end && !gone[at]; at++ {
					held = append(held, at)
				}
				p.Fetch(from, at)
			case 1:
				if len(held) > 0 {
					i := random.IntN(min(2, len(held)))
					if done := p.Done(held[i], held[i]+1); random.IntN(8) == 0 {
						done.Rejecting()
					}
					held = slices.Delete(held, i, i+1)
				}
			default:
				if committed = slices.Min(append(held, at)); slips() {
					committed = max(0, at+random.IntN(4)-2)
				}
				p.Commit(committed)
			}
		}
		gone[random.IntN(logLength)] = true
	}
	for _, p := range members {
		p.Stop("drained")
	}
	return group.Spans
}

// naiveGroup reads the contract's section on positions for one record at a time. Spans are in the order of their times.
type naiveGroup []*span

func offsetOf(s *span) int { return attr[int](s, "offset") }

func covers(s *span, op string, offset int) bool {
	return isOp(s, op) && offsetOf(s) <= offset && offset < offsetOf(s)+attr[int](s, "count")
}

// cameBy reports whether some reader came by an offset, and whether one found nothing there.
func (g naiveGroup) cameBy(offset int) (came, gone bool) {
	at := map[string]int{}
	for _, s := range g {
		if isOp(s, "resume") {
			at[s.Process] = offsetOf(s)
		} else if end := offsetOf(s) + attr[int](s, "count"); isOp(s, "fetch") {
			came, gone = came || at[s.Process] <= offset && offset < end, gone || at[s.Process] <= offset && offset < offsetOf(s)
			at[s.Process] = max(at[s.Process], end)
		}
	}
	return came, gone
}

func (g naiveGroup) committedEarly(offset int) bool {
	_, gone := g.cameBy(offset)
	for _, start := range where(g, func(s *span) bool { return isOp(s, "start") }) {
		own := where(g, func(s *span) bool { return s.Process == start.Process })
		done := slices.IndexFunc(own, func(s *span) bool { return covers(s, "done", offset) })
		held, passed := false, -1
		for i, s := range own {
			switch {
			case isOp(s, "resume"):
				held, passed = held && offsetOf(s) <= offset, -1
			case covers(s, "fetch", offset):
				held = true
			case isOp(s, "commit") && offsetOf(s) > offset && passed < 0:
				passed = i
			}
			if held && passed >= 0 && (done > passed || done < 0 && !gone) {
				return true
			}
		}
	}
	return false
}

// classOf also returns the rule that is to blame for a lost record.
func (g naiveGroup) classOf(offset int) (class, rule string) {
	fetches, dones := where(g, func(s *span) bool { return covers(s, "fetch", offset) }), where(g, func(s *span) bool { return covers(s, "done", offset) })
	beyond := where(g, func(s *span) bool { return isOp(s, "commit", "resume") && offsetOf(s) > offset })
	stored := func(s *span) bool { return attr[string](s, "reason") == "stored" }
	switch _, gone := g.cameBy(offset); {
	case len(fetches) == 0:
		return "", ""
	case slices.ContainsFunc(dones, func(s *span) bool { return !has(s, "outcome") }):
		return "done", ""
	case len(dones) > 0:
		return "rejected", ""
	case gone:
		return "open", ""
	case len(beyond) == 0 && slices.ContainsFunc(g, stored):
		return "owed", ""
	}
	mark := first(where(beyond, func(s *span) bool { return s.End > fetches[len(fetches)-1].End }))
	if mark == nil || stored(mark) && !slices.ContainsFunc(g, func(s *span) bool { return isOp(s, "commit") && offsetOf(s) == offsetOf(mark) }) {
		return "open", ""
	}
	if isOp(mark, "commit") || g.committedEarly(offset) {
		return "lost", "!sound-commit"
	}
	return "lost", "!no-skip"
}

func (g naiveGroup) judge() (marks map[string]bool, classes []int) {
	marks, counts := map[string]bool{}, map[string]int{}
	for offset := range 2 * logLength {
		class, rule := g.classOf(offset)
		came, _ := g.cameBy(offset)
		counts[class]++
		for mark, found := range map[string]bool{
			rule: rule != "", "!nothing-lost": class == "lost", "?nothing-open": class == "open",
			"?no-skip": !came && slices.ContainsFunc(g, func(s *span) bool { return isOp(s, "resume") && offsetOf(s) <= offset }) &&
				slices.ContainsFunc(g, func(s *span) bool { return isOp(s, "resume", "commit") && offsetOf(s) > offset }),
		} {
			if found {
				marks[mark] = true
			}
		}
		if g.committedEarly(offset) {
			marks["!sound-commit"] = true
		}
	}
	if marks["!no-skip"] {
		delete(marks, "?no-skip")
	}
	return marks, []int{counts["done"], counts["rejected"], counts["owed"], counts["lost"], counts["open"]}
}

func TestPositionsAgreeWithANaiveVerifier(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 3))
		spans := randomGroup(random)
		wantMarks, wantClasses := naiveGroup(spans).judge()
		random.Shuffle(len(spans), func(i, j int) { spans[i], spans[j] = spans[j], spans[i] })
		result, marks := verify(t, spans, options{}), map[string]bool{}
		for _, word := range strings.Fields(gist(result)) {
			if seen[word] = true; word[0] == '!' || word[0] == '?' {
				marks[word] = true
			}
		}
		a := result.Account
		if got, want := fmt.Sprint(marks, []int{a.Done, a.Rejected, a.Owed, a.Lost, a.Open}), fmt.Sprint(wantMarks, wantClasses); got != want {
			t.Fatalf("seed %d:\n got %s\nwant %s\n%s", seed, got, want, asText(t, result))
		}
	}
	for _, word := range []string{"pass", "!sound-commit", "!no-skip", "?no-skip", "~backward-commit", "?nothing-open"} {
		if !seen[word] {
			t.Errorf("no history gave %s", word)
		}
	}
}
