package assertions_test

import (
	"strings"
	"testing"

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

		"latency: acked, at_most: 1h":                 "pass: ",
		"latency: acks, percentile: 50, at_most: 1ns": "fail: ",

		// None of these may pass on nothing.
		"count: fails, component: midle, equals: 0":  `fail: unknown component "midle"; did you mean "middle"?`,
		"count: fails, component: source, equals: 0": `fail: "source" is the wrong kind of component to have fails`,
		"count: fails, worker: w9, equals: 0":        `fail: unknown worker "w9"`,
		"count: emits, stream: other, equals: 0":     `fail: unknown stream "other"`,
		"count: emits, where: {zzz: 1}, equals: 0":   `fail: unknown field "zzz"`,
		"count: drops, per: task, spread: 0":         "fail: there is none to spread",
		"values: given_up, only: [1]":                "fail: there is no such tuple",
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
