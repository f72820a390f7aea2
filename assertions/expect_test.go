package assertions_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// eventful has, besides the warm-up: message a acked at once, b failed once and
// then acked, the two pending together, and the crash of an idle worker.
func eventful(s *scene) {
	a, b := s.Root("a", near).Set("values", `[ 1.0 ]`), s.Root("b", far).Set("values", `["<b>"]`)
	s.W1.Settle(a, "acked", deliver(s, a, near))
	s.W2.Fail(s.W2.Transfer(b, far))
	s.W1.Settle(b, "failed")
	again := s.Root("b", near).Set("values", `["\u003cb>"]`)
	s.W1.Settle(again, "acked", deliver(s, again, near))
	s.Kill(s.Start("w3"))
}

func expecting(t *testing.T, claim string, play func(*scene)) (assertions.Verdict, assertions.Expectation) {
	t.Helper()
	expectations, err := assertions.ParseExpectations("expect.yaml", []byte("- {"+claim+"}"))
	if err != nil {
		t.Fatal(err)
	}
	s := spantest.NewScene()
	play(s)
	result := verify(t, s.End(), options{Expect: expectations})
	return result.Verdict, result.Runs[0].Expectations[0]
}

func TestExpectations(t *testing.T) {
	for claim, want := range map[string]string{
		"count: messages, equals: 3":                             "pass: 3",
		"count: roots, at_most: 3":                               "fail: 4",
		"count: replays":                                         "pass: 1",
		"count: acked, at_least: 4":                              "fail: 3",
		"count: failed, equals: 1":                               "pass: 1",
		"count: timed-out":                                       "fail: 0",
		"count: pending, equals: 2":                              "pass: 2",
		"count: emits, stream: warmup":                           "pass: 1",
		"count: transfers, transport: tcp, component: middle":    "pass: 1",
		"count: acks, transport: local, from: source, equals: 2": "pass: 2",
		"count: fails, worker: w1":                               "fail: 0",
		"count: fails, task: 3":                                  "pass: 1",
		"count: crashes":                                         "pass: 1",
		"count: aborts, equals: 0":                               "pass: 0",
		"count: workers, equals: 2":                              "pass: 2",
		"count: tasks, per: worker, spread: 0":                   "pass: 2 each, over 2 workers",
		"count: transfers, per: component, spread: 1":            "fail: from 1 (sink) to 3 (middle)",
		"count: acks, per: task":                                 "fail: from 0 (task 3) to 2 (task 2)",
		"count: transfers, component: middle, where: {n: <b>}":   "pass: 2",

		"values: transfers, component: middle, field: n, exactly: [1, <b>, <b>]":  "pass: 3 values, 2 distinct",
		"values: transfers, component: middle, field: n, exactly: [1, <b>, 2]":    `fail: 3 values, 2 distinct; 1 missing (2); 1 too many ("<b>")`,
		"values: acked, stream: default, include: [[1]], only: [[1], [<b>], [x]]": "pass: 2 values, 2 distinct",
		"values: acked, stream: default, field: n, include: {from: 1, to: 3}":     "fail: 2 values, 2 distinct; 2 missing (2, 3)",
		`values: acks, component: middle, field: n, only: ["1", <b>]`:             "fail: 2 values, 2 distinct; 1 too many (1)",

		"count: repeats, component: middle":         "pass: 1",
		"count: repeats, per: component, equals: 0": "fail: from 0 (sink) to 1 (middle)",

		"latency: acked, at_most: 1h":                 "pass: ",
		"latency: acks, percentile: 50, at_most: 1ns": "fail: ",

		// None of these may pass on nothing.
		"count: fails, component: midle, equals: 0":  `fail: unknown component "midle"; did you mean "middle"?`,
		"count: fails, component: source, equals: 0": `fail: "source" is the wrong kind of component to have fails`,
		"count: fails, worker: w9, equals: 0":        `fail: unknown worker "w9"`,
		"count: emits, stream: other, equals: 0":     `fail: unknown stream "other"`,
		"count: emits, where: {zzz: 1}, equals: 0":   `fail: unknown field "zzz"`,
		"count: drops, per: task, spread: 0":         "fail: there is none to spread",
		"values: given_up, only: [[1]]":              "fail: there is no such tuple",
		"latency: acks, task: 3, at_most: 1h":        "fail: there is none to measure",
		"values: emits, field: n, include: [1]":      "unknown: the values of 1 tuple were not recorded",
		"count: emits, where: {n: 2}, equals: 0":     "unknown: the values of 1 tuple were not recorded",
	} {
		verdict, judged := expecting(t, claim, eventful)
		if got := string(judged.Verdict) + ": " + judged.Found; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", claim, got, want)
		}
		if want := strings.Replace(string(judged.Verdict), "unknown", "inconclusive", 1); string(verdict) != want {
			t.Errorf("%s: the verdict is %s, want %s", claim, verdict, want)
		}
	}
}

func TestExpectationOnIncompleteEvidenceIsUnknown(t *testing.T) {
	for _, claim := range []string{"count: replays", "count: replays, equals: 0"} {
		if verdict, judged := expecting(t, claim, withGap(eventful)); verdict != assertions.Inconclusive || judged.Verdict != assertions.Unknown {
			t.Errorf("%s: got %s and %+v", claim, verdict, judged)
		}
	}
}

func TestWhatIsNotRecordedIsUnknown(t *testing.T) {
	nothing := func(*scene) {}
	// forgetful fails a message and says no more of it. twice sends one message two times over.
	forgetful := func(s *scene) {
		root := s.Root("a", near).Set("values", "[1]")
		s.W1.Fail(s.W1.Transfer(root, near))
		s.W1.Settle(root, "failed")
	}
	twice := func(s *scene) {
		for range 2 {
			again := goodTree(s, "a", near)
			again.root.Set("digest", "00000000000000aa")
			again.transfer.Set("digest", "00000000000000aa")
		}
	}
	edited := func(old, with string, play func(*scene)) func(*scene) {
		return func(s *scene) {
			for _, start := range []*span{s.W1.Start, s.W2.Start} {
				start.Set("topology", strings.Replace(s.Topology, old, with, 1))
			}
			play(s)
		}
	}
	ownReplay := func(play func(*scene)) func(*scene) { return edited(`"durable"`, `"own_replay"`, play) }
	for _, c := range []struct {
		claim string
		play  func(*scene)
		want  assertions.Verdict
	}{
		{"count: drops, equals: 0", lacking("drops", nothing), assertions.Unknown},
		{"count: drops", lacking("drops", nothing), assertions.Unknown},
		{"count: drops, per: task, spread: 0", lacking("drops", nothing), assertions.Unknown},
		{"count: drops, transport: tcp, equals: 0", lacking("routing", nothing), assertions.Unknown},
		{"count: transfers, transport: tcp", lacking("routing", nothing), assertions.Pass},
		{"count: faults, equals: 0", lacking("routing", nothing), assertions.Unknown},
		{"count: crashes, equals: 0", lacking("routing", nothing), assertions.Unknown},
		{"count: workers, at_least: 2", lacking("routing", nothing), assertions.Pass},
		{"count: workers, at_most: 1", lacking("routing", nothing), assertions.Fail},
		{"count: given_up, equals: 0", ownReplay(forgetful), assertions.Unknown},
		{"count: given_up, at_most: 1", ownReplay(forgetful), assertions.Pass},
		{"count: given_up, equals: 0", ownReplay(nothing), assertions.Pass},
		{"values: given_up, field: n, only: [1]", ownReplay(forgetful), assertions.Unknown},
		{"count: replays, equals: 0", ownReplay(twice), assertions.Unknown},
		{"count: messages, equals: 3", ownReplay(twice), assertions.Unknown},
		{"count: repeats, equals: 0", ownReplay(twice), assertions.Unknown},
		{"count: repeats, equals: 0", twice, assertions.Fail},
		{"count: repeats, component: sink, equals: 0", twice, assertions.Pass},
		{"count: repeats, equals: 0", func(s *scene) { deliver(s, s.W1.Emit(spout, near), near) }, assertions.Unknown},
		{"count: emits, stream: default, where: {n: 2}, equals: 0", func(s *scene) { goodTree(s, "a", near).root.Set("values", "[1]").Set("opaque", 1) }, assertions.Unknown},
		{"latency: acked, at_most: 1h", func(s *scene) { goodTree(s, "a", near).root.End += time.Second }, assertions.Unknown},
	} {
		if _, judged := expecting(t, c.claim, c.play); judged.Verdict != c.want {
			t.Errorf("%s: got %+v, want %s", c.claim, judged, c.want)
		}
	}
}

func TestAValueOfAnotherTypeIsRefused(t *testing.T) {
	runWith := func(id, values string) []*span {
		s := spantest.NewScene()
		s.Spans[4].Set("values", values)
		goodTree(s, "a", near).root.Set("values", values)
		for _, span := range s.End() {
			span.Run = id
		}
		return s.Spans
	}
	judge := func(claim string, spans []*span) (*assertions.Result, error) {
		expectations, err := assertions.ParseExpectations("e.yaml", []byte("- count: acked\n- {"+claim+"}"))
		if err != nil {
			t.Fatal(err)
		}
		return assertions.Verify([]string{"-"}, options{Expect: expectations, Stdin: bytes.NewReader(spantest.JSON(spans))})
	}
	const cause = `7 is a number, but the field "n" holds only strings, such as "7"`
	for claim, want := range map[string]string{
		"count: fails, where: {n: 7}, equals: 0":             "e.yaml:2: 1.where: " + cause,
		"values: acked, field: n, include: {from: 7, to: 9}": "e.yaml:2: 1.include: " + cause,
		"values: acked, only: [[7]]":                         "e.yaml:2: 1.only: " + cause,
		`values: acked, exactly: ["7"]`:                      `e.yaml:2: 1.exactly: without "field"`,
		`count: fails, where: {n: "8"}, equals: 0`:           "",
		"count: emits, where: {n: null}, equals: 0":          "",
		`values: acked, field: n, only: [7, "7"]`:            "",
	} {
		result, err := judge(claim, runWith("a", `["7"]`))
		if want == "" && (err != nil || result.Verdict != assertions.Pass) || want != "" && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", claim, err, want)
		}
	}
	result, err := judge("count: fails, where: {n: 7}, equals: 0", append(runWith("a", `["7"]`), runWith("b", "[7]")...))
	if err != nil || !strings.HasPrefix(result.Runs[0].Expectations[1].Found, cause) || result.Runs[0].Verdict != assertions.Inconclusive || result.Runs[1].Verdict != assertions.Pass {
		t.Errorf("in one run of two: got %+v, %v", result, err)
	}
}
