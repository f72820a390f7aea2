package assertions_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/spantest"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func cloned(s *span) *span {
	twin := *s
	twin.Attributes = maps.Clone(s.Attributes)
	return &twin
}

// vary gives a run another topology and engine, and its transfers keys.
func vary(random *rand.Rand, spans []*span) {
	grouping := pick(random, "shuffle", "shuffle", "fields", "fields", "partial_key", "global", "all", "direct", "local_or_shuffle", "custom")
	edits := slices.Concat(pick(random, nil, nil, notDurable, ownReplay, uniqueIDs), pick(random, nil, nil, nil, onePending, noTimeout), groupedBy(grouping))
	if random.IntN(10) == 0 {
		edits = append(edits, `"components": [`, `"components": [{"id": "idle", "kind": "bolt", "tasks": [], "inputs": [{"from": "sink", "stream": "rare", "grouping": "all"}]},`)
	}
	var lacks []string
	if random.IntN(3) == 0 {
		lacks = where([]string{"receipts", "drops", "routing", "timers"}, func(string) bool { return random.IntN(3) > 0 })
	}
	version, ending := pick(random, 1, 2, 2), pick(random, "finished", "finished", "finished", "finished", "drained", "aborted")
	skewed, skew := pick(random, spans...).Process, pick(random, 0, 0, 500*time.Microsecond, 30*time.Millisecond)
	for _, s := range spans {
		switch attr[string](s, "op") {
		case "start":
			s.Set("topology", strings.NewReplacer(edits...).Replace(attr[string](s, "topology"))).Set("contract", version).Set("lacks", append([]string{}, lacks...))
		case "transfer":
			s.Set("key", fmt.Sprint(taskOf(s)))
		case "stop":
			s.Set("reason", ending)
		}
		if s.Process == skewed {
			s.End += skew
		}
	}
	varyIdentities(random, spans)
}

// varyIdentities has replays keep their values, and ids or values recur.
func varyIdentities(random *rand.Rand, spans []*span) {
	fewIDs, fewValues, keepsValues := random.IntN(4) == 0, random.IntN(6) == 0, random.IntN(3) > 0
	digests := map[string]string{}
	for _, root := range where(spans, func(s *span) bool { return has(s, "message_id") }) {
		id := attr[string](root, "message_id")
		if digests[id] == "" || !keepsValues {
			digests[id] = attr[string](root, "digest")
		}
		if fewValues {
			digests[id] = fmt.Sprintf("%016x", random.IntN(2))
		}
		for _, s := range where(spans, func(s *span) bool { return s == root || isOp(s, "transfer") && s.Parent == root.ID }) {
			s.Set("digest", digests[id])
		}
		if fewIDs {
			root.Set("message_id", id[len(id)-1:])
		}
		if random.IntN(20) == 0 {
			root.Set("opaque", 1)
		}
	}
}

// mutate breaks one tuple span. Its parent stays an earlier span, so there is no circle.
func mutate(random *rand.Rand, spans []*span) []*span {
	i := random.IntN(len(spans))
	if isOp(spans[i], "start", "assign", "stop") {
		return spans
	}
	s, other := cloned(spans[i]), pick(random, spans[:i]...)
	switch name := pick(random, slices.Sorted(maps.Keys(s.Attributes))...); random.IntN(17) {
	case 0, 1:
		return slices.Delete(spans, i, i+1)
	case 2:
		s.ID = random.Uint64()
		return slices.Insert(spans, i+1, s)
	case 3:
		s.Trace, s.Parent = other.Trace, other.ID
	case 4:
		s.Process = other.Process
	case 5:
		return slices.Insert(slices.Delete(spans, i, i+1), min(i+1+random.IntN(6), len(spans)-1), s)
	case 6:
		if isOp(s, "transfer") {
			s.ID = random.Uint64()
			s.Set("op", "drop").Set("reason", pick(random, "moved", "link", "stopped"))
			return slices.Insert(spans, i, s)
		}
		s.Set("outcome", pick(random, "acked", "failed", "timed_out", "abandoned"))
	case 7:
		if name != "op" && name != "seq" {
			s.Set(name, nil)
		}
	case 11, 12:
		note := &span{Run: s.Run, Process: s.Process, Trace: 2, ID: random.Uint64(), End: s.End, Attributes: map[string]any{"task": taskOf(s), "reason": "so"}}
		note.Set("op", pick(random, "error", "error", "error", "stray_answer", "stray_anchor", "burst", "refusal"))
		return slices.Insert(spans, i+1, note.Set("outcome", pick[any](random, nil, "restarted", "continued")))
	case 13:
		if isOp(s, "emit") {
			s.Set(pick(random, "message_id", "anchors"), nil)
		} else if isOp(s, "fail") {
			s.Set("outcome", "restarted")
		}
	case 15:
		pick(random, where(spans, func(s *span) bool { return isOp(s, "emit") })...).Set("targets", []int{})
		return spans
	case 16:
		pick(random, where(spans, func(s *span) bool { return isOp(s, "transfer") })...).Process = other.Process
		return spans
	case 14:
		if isOp(s, "settle", "ack") {
			return delay(spans, i, pick(random, 10*time.Millisecond, 2500*time.Millisecond))
		}
	case 8:
		digits := fmt.Sprintf("%016x", random.Uint64())
		s.Set(pick(random, "digest", "receipt"), pick(random, digits, digits, strings.ToUpper(digits), digits[1:]+"g"))
	default:
		if holders := where(spans, func(o *span) bool { return isOp(o, attr[string](s, "op")) && has(o, name) }); name != "seq" {
			s.Set(name, pick(random, holders...).Attributes[name])
		}
	}
	spans[i] = s
	return spans
}

// delay moves a span, and the later ones of its process, on in time.
func delay(spans []*span, from int, by time.Duration) []*span {
	for _, s := range where(spans[from:], func(s *span) bool { return s.Process == spans[from].Process }) {
		s.End += by
	}
	return spans
}

// renumber closes the gaps, so that what is missing was never recorded, and has each clock run forward.
func renumber(spans []*span) {
	last, now := map[string]int{}, map[string]time.Duration{}
	for _, s := range spans {
		last[s.Process]++
		s.End = max(s.End, now[s.Process]+1)
		now[s.Process] = s.End
		s.Set("seq", last[s.Process])
	}
}

// crash cuts off the last spans of a process, and has a launcher reap it.
func crash(random *rand.Rand, spans []*span) []*span {
	process := pick(random, spans...).Process
	own := where(spans, func(s *span) bool { return s.Process == process })
	kept := max(2, len(own)-1-random.IntN(8))
	spans = where(spans, func(s *span) bool { return !slices.Contains(own[kept:], s) })
	history := spantest.History{Run: spans[0].Run, Topology: attr[string](spans[0], "topology")}
	launcher := history.Start("launcher")
	launcher.Reap(&spantest.Process{ID: process, Seq: attr[int](own[kept-1], "seq")})
	launcher.Stop("left")
	for _, s := range history.Spans {
		s.Trace = 1
	}
	return append(spans, history.Spans...)
}

func mutatedRun(random *rand.Rand) []*span {
	spans := mutated(random, randomRun(random))
	random.Shuffle(len(spans), func(i, j int) { spans[i], spans[j] = spans[j], spans[i] })
	return spans
}

func mutated(random *rand.Rand, spans []*span) []*span {
	vary(random, spans)
	for range random.IntN(4) {
		spans = mutate(random, spans)
	}
	renumber(spans)
	if random.IntN(5) == 0 {
		spans = crash(random, spans)
	}
	for random.IntN(5) == 0 {
		if i := 1 + random.IntN(len(spans)-1); !isOp(spans[i], "start") || spans[i].Process != spans[0].Process {
			spans = slices.Delete(spans, i, i+1)
		}
	}
	for random.IntN(2) == 0 {
		spans = append(spans, pick(random, spans...))
	}
	return spans
}

// verifyAsJournal goes by way of protobuf, where spans that are alike take a shorter path.
func verifyAsJournal(t *testing.T, spans []*span) *assertions.Result {
	t.Helper()
	result, err := assertions.Verify([]string{"-"}, options{Stdin: bytes.NewReader(asJournal(t, spans))})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// compareWithNaive adds to seen the verdict, and the rules and warnings that had findings.
func compareWithNaive(t *testing.T, name string, spans []*span, seen map[string]bool) *assertions.Result {
	t.Helper()
	want, result := newNaive(spans), verifyAsJournal(t, spans)
	want.judge()
	marks, states := map[string]string{}, map[string]string{}
	for _, rule := range result.Runs[0].Rules {
		if mark := map[assertions.Verdict]string{assertions.Fail: "!", assertions.Unknown: "?"}[rule.Verdict]; len(rule.Findings) > 0 {
			marks[rule.ID], seen[mark+rule.ID] = mark, true
		}
	}
	for _, process := range result.Runs[0].Processes {
		states[process.ID] = process.State
	}
	warnings, a := map[string]bool{}, result.Account
	for _, warning := range result.Runs[0].Warnings {
		warnings[warning.ID], seen["~"+warning.ID] = true, true
	}
	account := []int{a.Done, a.Lost, a.Open, a.Untracked.Done, a.Untracked.Lost, a.Untracked.Open}
	for _, repeat := range a.Repeats {
		account = append(account, repeat.Messages)
	}
	seen[string(result.Verdict)] = true
	got := fmt.Sprintln(result.Verdict, marks, warnings, account, states, len(result.Runs[0].Missing) == 0)
	if wanted := fmt.Sprintln(want.verdict(), want.marks, want.warnings(), want.account(), want.states, want.complete); got != wanted {
		t.Errorf("%s:\n got %swant %s", name, got, wanted)
	}
	return result
}

func TestVerifierAgreesWithANaiveOne(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(500) {
		compareWithNaive(t, fmt.Sprint("seed ", seed), mutatedRun(rand.New(rand.NewPCG(seed, 1))), seen)
	}
	for _, id := range rules.IDs(rules.Rules, rules.Warnings) {
		if !slices.Contains(slices.Concat(ofPositions, ofState), id) && !seen["!"+id] && !seen["~"+id] && (id != "nothing-open" || !seen["?"+id]) {
			t.Errorf("no history broke or raised %s", id)
		}
	}
	if !seen["pass"] || !seen["inconclusive"] {
		t.Errorf("the histories only gave %v", seen)
	}
}

func TestJournalsAndJSONGiveOneResult(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		spans := garble(random, mutatedRun(random))
		for i, s := range spans {
			switch s = cloned(s); random.IntN(12) {
			case 0:
				s.Set("seq", -random.IntN(2))
			case 1:
				s.Parent = 0
			case 2:
				s.JaegerWarning = pick(random, "timestamps were adjusted", "timestamps were retained")
			case 3, 4, 5:
				// Whether this is a twin or a clash rests on an attribute that is only hashed.
				name := pick(random, "values", "later", "component", "receipt")
				spans = append(spans, cloned(s.Set(name, "a")).Set(name, pick(random, "a", "a", "b")))
			}
			if seed%2 == 0 || isOp(s, "ack") {
				spans[i] = s
			}
		}
		if got, want := verifyAsJournal(t, spans), verify(t, spans, options{}); asJSON(t, got) != asJSON(t, want) {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, asText(t, got), asText(t, want))
		}
	}
}
