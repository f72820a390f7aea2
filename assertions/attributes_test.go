package assertions_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// wholeContract is a correct run of version 2 with every attribute. If lossy, it also forgets one message.
func wholeContract(random *rand.Rand, lacks []string, lossy bool) []*span {
	s := spantest.NewScene(`"shuffle"}`, `"fields"}, {"from": "source", "stream": "everyone", "grouping": "all"}`, `"warmup": ["n"]`, `"warmup": ["n"], "everyone": ["n"]`)
	keyed := func(root *span, task int) *span {
		return host(s, task).Transfer(root, task).Set("key", fmt.Sprintf(`"key of %d"`, task))
	}
	for n := range 4 {
		id, task := fmt.Sprint("message ", n), near+n%2
		if n == 0 || random.IntN(2) == 0 {
			root := s.Root(id, task)
			host(s, task).Fail(keyed(root, task)).Set("outcome", "restarted")
			host(s, task).Error(task).Set("outcome", "restarted")
			if s.W1.Settle(root, "failed"); lossy && n == 0 {
				continue
			}
		}
		root := s.Root(id, task).Set("opaque", 1)
		input := keyed(root, task)
		child := host(s, task).Emit(task, sink).Anchor(input)
		s.W1.Settle(root, "acked", host(s, task).Ack(input), deliver(s, child, sink))
	}
	root := s.Root("to everyone", near, far).Set("stream", "everyone")
	s.W1.Settle(root, "acked", deliver(s, root, near), deliver(s, root, far))
	s.Kill(s.Start("w3"))
	s.W2.Start.Set("joined", s.W1.ID)
	for _, span := range s.End() {
		switch op := span.Attributes["op"]; {
		case op == "start" && lacks != nil:
			span.Set("contract", 2).Set("lacks", lacks)
		case op == "start":
			span.Set("contract", 2)
		case op == "stop":
			span.Set("peers", []string{s.W1.ID, s.W2.ID}).Set("cause", "the sources ran out")
		case op == "settle" && lacks != nil:
			span.Set("receipt", nil)
		case op == "assign" && lacks != nil:
			span.Set("assignment", fmt.Sprintf(`{%q: %s}`, span.Process, map[bool]string{true: "[1, 2]", false: "[3, 4]"}[span.Process == s.W1.ID]))
		}
	}
	return s.Spans
}

// The resource's attributes, by their names without "tuple.".
const runID, processID = "run", "service.instance.id"

// harm removes an attribute if keep is negative, and else cuts it to that length. It reports whether that changed the span.
func harm(s *span, name string, keep int) bool {
	if text := map[string]*string{runID: &s.Run, processID: &s.Process}[name]; text != nil {
		whole := *text
		*text = whole[:min(max(keep, 0), len(whole))]
		return *text != whole
	}
	var shorter any
	switch v := s.Attributes[name].(type) {
	case string:
		shorter = v[:min(max(keep, 0), len(v))]
	case []int:
		shorter = v[:min(max(keep, 0), len(v))]
	case []string:
		shorter = v[:min(max(keep, 0), len(v))]
	default:
		shorter = v
	}
	if keep < 0 {
		shorter = nil
	}
	changed := fmt.Sprint(shorter) != fmt.Sprint(s.Attributes[name])
	s.Set(name, shorter)
	return changed
}

func TestARemovedOrCutAttributeIsMissingEvidence(t *testing.T) {
	// What these say, the run's other spans say too, or no verdict rests on it.
	spare := []string{"cause", "joined", "opaque", "peers"}
	// A cut leaves these free texts as good as any.
	free := []string{"worker", "reason", "message_id", "key", runID, processID, "lacks"}
	for seed := range uint64(4) {
		lacks := [][]string{nil, {"receipts", "drops", "routing", "timers"}}[seed%2]
		history := func(lossy bool) []*span { return wholeContract(rand.New(rand.NewPCG(seed, 3)), lacks, lossy) }
		if sound, lossy := verify(t, history(false), options{}), verify(t, history(true), options{}); sound.Verdict != assertions.Pass || lossy.Verdict != assertions.Fail {
			t.Fatal(asText(t, sound), asText(t, lossy))
		}
		names := map[string]bool{runID: true, processID: true}
		for _, s := range history(false) {
			for name := range s.Attributes {
				names[name] = true
			}
		}
		random := rand.New(rand.NewPCG(seed, 4))
		for _, name := range slices.Sorted(maps.Keys(names)) {
			for _, keep := range []int{-1, 0, 1, 2 + random.IntN(6), 8 + random.IntN(8), 16 + random.IntN(400)} {
				for _, share := range []float64{1, 0.3} {
					choice := random.Uint64()
					harmed := func(lossy bool) (spans []*span, changed bool) {
						spans, chooser := history(lossy), rand.New(rand.NewPCG(choice, 0))
						for _, s := range spans {
							changed = chooser.Float64() < share && harm(s, name, keep) || changed
						}
						return spans, changed
					}
					spans, changed := harmed(false)
					// An id that is cut in some of a message's attempts only is another id, and nothing tells it from one.
					if !changed || name == "message_id" && keep >= 0 && share < 1 {
						continue
					}
					// Only a cut id may raise a warning that the whole run does not have.
					result := verify(t, spans, options{Strict: name != "message_id" || keep < 0, Allow: []string{"crashed", "task-errors"}})
					mayPass := slices.Contains(spare, name) || keep >= 0 && slices.Contains(free, name) || share < 1 && (name == "outcome" || name == "lacks")
					named := strings.Contains(asJSON(t, result), "."+name) || strings.Contains(asJSON(t, result), processID) && name == processID
					if result.Verdict == assertions.Fail || result.Verdict == assertions.Pass && !mayPass || result.Verdict != assertions.Pass && !named && (keep < 0 || !slices.Contains(free, name)) {
						t.Fatalf("seed %d, %s kept to %d in a share of %v:\n%s", seed, name, keep, share, asText(t, result))
					}
					if spans, _ = harmed(true); verify(t, spans, options{}).Verdict == assertions.Pass {
						t.Fatalf("seed %d, %s kept to %d in a share of %v: a lost message passes", seed, name, keep, share)
					}
				}
			}
		}
	}
}

func TestALimitOnAllStringsIsMissingEvidence(t *testing.T) {
	for keep := 0; keep < 500; keep += 1 + keep/4 {
		for _, resources := range []bool{false, true} {
			spans := wholeContract(rand.New(rand.NewPCG(1, 3)), nil, false)
			for _, s := range spans {
				for name, value := range s.Attributes {
					if _, isText := value.(string); isText {
						harm(s, name, keep)
					}
				}
				if resources {
					harm(s, runID, keep)
					harm(s, processID, keep)
				}
			}
			if result := verify(t, spans, options{}); result.Verdict != assertions.Inconclusive || !strings.Contains(asJSON(t, result), "limit on the length") && keep > 0 {
				t.Fatalf("cut to %d:\n%s", keep, asText(t, result))
			}
		}
	}
}

func TestLongTextsThatACutMadeEqual(t *testing.T) {
	long := strings.Repeat("x", 1000)
	for attribute, play := range map[string]func(*scene){
		"tuple.key": func(s *scene) {
			goodTree(s, "1", near).transfer.Set("key", long)
			goodTree(s, "2", far).transfer.Set("key", long)
		},
		// The second would be taken for a replay of the first.
		"tuple.message_id": func(s *scene) {
			root := s.Root(long, near)
			s.W1.Fail(s.W1.Transfer(root, near).Set("key", "k"))
			s.W1.Settle(root, "failed")
			second := goodTree(s, long, near)
			second.root.Set("digest", "00000000000000ff")
			second.transfer.Set("key", "k").Set("digest", "00000000000000ff")
		},
	} {
		s := spantest.NewScene(groupedBy("fields")...)
		play(s)
		if result := verify(t, s.End(), options{}); result.Verdict != assertions.Inconclusive || !strings.Contains(result.Runs[0].Missing[0], attribute+" seems cut") {
			t.Errorf("%s:\n%s", attribute, asText(t, result))
		}
	}
}

func TestACountOfDroppedAttributes(t *testing.T) {
	for op, want := range map[string]assertions.Verdict{"emit": assertions.Inconclusive, "stop": assertions.Inconclusive, "ack": assertions.Pass} {
		var export []byte
		for _, s := range spantest.NewScene().End() {
			line := spantest.JSON([]*span{s})
			if s.Attributes["op"] == op {
				line = bytes.Replace(line, []byte(`"endTime`), []byte(`"droppedAttributesCount":1,"endTime`), 1)
			}
			export = append(export, line...)
		}
		result, err := assertions.Verify([]string{"-"}, options{Stdin: bytes.NewReader(export)})
		if err != nil {
			t.Fatal(err)
		}
		if result.Verdict != want || (want != assertions.Pass) != strings.Contains(asJSON(t, result), "droppedAttributesCount") {
			t.Errorf("%s:\n%s", op, asText(t, result))
		}
	}
}

func TestArraysThatJaegerKeepsAsText(t *testing.T) {
	for peers, want := range map[string]assertions.Verdict{`[\"w1-0\"]`: assertions.Pass, `[\"w1`: assertions.Inconclusive} {
		s := spantest.NewScene()
		s.W2.Start.Set("peers", "PEERS")
		var export string
		for line := range strings.Lines(string(spantest.JSON(s.End()))) {
			export += `{"result":` + strings.Replace(line, "PEERS", peers, 1) + "}"
		}
		if result, err := assertions.Verify([]string{"-"}, options{Stdin: strings.NewReader(export)}); err != nil || result.Verdict != want {
			t.Errorf("%s: got %+v, %v", peers, result, err)
		}
	}
}
