package expect

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestClaimsInWords(t *testing.T) {
	for source, want := range map[string]string{
		"\ufeffexpect:\r\n  - count: Replays\r\n":                                     "replays: at least 1",
		"spouts: {}\nexpect: {count: acked, equals: 1e3}":                             "acked roots: exactly 1,000",
		"- {count: transfers, component: b, transport: TCP, per: task, spread: 1}":    "transfers of b by tcp, per task: differing by at most 1",
		"- {count: emits, where: {day: 2026-01-01}, at_least: 1, at_most: 2}":         `emits where day is "2026-01-01": at least 1 and at most 2`,
		"- {values: acks, field: val, include: {from: -1, to: 9}, only: [1.0, null]}": `the field "val" in acks: at least -1 to 9; nothing but 1, null`,
		"- {every: message, component: orders, reaches: store}":                       "every message of orders reaches store",
		"- {values: acked, field: id, found_in: s.txt, once: true}":                   `the field "id" of each acked message is in s.txt once`,
		"- {latency: acked, percentile: 99.9, at_most: 50ms}":                         "acked roots: 99.9% take at most 50ms from emit to ack",
	} {
		list, err := Parse("e.yaml", []byte(source))
		if err != nil || list.Claims()[0].String() != want {
			t.Errorf("%q gave %v, %v; want %s", source, list, err, want)
		}
	}
}

func TestMistakesNameTheirPlace(t *testing.T) {
	for source, want := range map[string]string{
		"":                                   "e.yaml:1: the file is empty",
		"expect: []":                         "e.yaml:1: expect: there is no expectation",
		"expects: []":                        `unknown key "expects"; did you mean "expect"?`,
		"- count: acked\n- count: transfer":  `e.yaml:2: 1.count: unknown thing "transfer"; did you mean "transfers"?`,
		"- count: acked\n  at_leest: 1":      `e.yaml:2: 0: unknown key "at_leest"; did you mean "at_least"?`,
		"- {equals: 1}":                      "needs exactly one of",
		"- {count: acked, latency: acked}":   "needs exactly one of",
		"- {count: crashes, component: a}":   `"component" does not go with count: crashes`,
		"- {count: acked, exactly: [1]}":     `"exactly" does not go with count: acked`,
		"- {count: acked, equals: -1}":       "too small",
		"- {count: acked, spread: 1}":        `a spread needs "per"`,
		"- {count: crashes, per: task}":      `unknown group "task"`,
		"- {values: emits}":                  `needs "exactly", "include", "only" or "found_in"`,
		"- {values: emits, include: []}":     "no value is listed",
		"- {values: emits, only: [.nan]}":    "a value that JSON can hold",
		"- {values: emits, only: {from: 2}}": "a range is like",
		"- {count: acked, at_least: 0}":      "every count is at least 0",
		`- {count: acked, where: {"": 1}}`:   "a field needs a name",
		"- {latency: acked}":                 "a latency needs a bound",
		"- {latency: acked, at_most: 5}":     `has no unit; did you mean "5s"?`,

		"- {every: message}":                               `"every" needs "reaches"`,
		"- {values: acked, found_in: s.txt}":               `"found_in" needs "field"`,
		"- {values: acked, field: id, once: true}":         `"once" needs "found_in"`,
		"- {values: emits, field: id, found_in: s.txt}":    "only with values: acked",
		"- {values: acked, only: [1], found_in: s.txt}":    "not both",
		"- {count: acked, equals: 1, at_most: 2}":          "not both",
		"- {count: acked, at_least: 3, at_most: 2}":        "2 is below at_least",
		"- {latency: acked, percentile: 101, at_most: 1s}": "101 is not above 0 and at most 100",
	} {
		if _, err := Parse("e.yaml", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", source, err, want)
		}
	}
}

func TestThePageIsRightAndWhole(t *testing.T) {
	page, err := os.ReadFile("../../docs/expectations.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1) {
		if _, err := Parse("the page", block[1]); err != nil {
			t.Error(err)
		}
	}
	for _, thing := range things[Count] {
		if !strings.Contains(string(page), "`"+thing+"`") {
			t.Errorf("the page lacks %s", thing)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("- {count: emits, where: {a: [1, {b: 2}]}, per: task, spread: 1}")
	f.Add("expect: [&a {values: acks, exactly: {from: 1, to: 2}}, *a, {latency: acks, at_most: 1s}]")
	f.Fuzz(func(t *testing.T, source string) {
		list, err := Parse("e.yaml", []byte(source))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "e.yaml:") || strings.Contains(err.Error(), "\n") {
				t.Errorf("the error is not one line about the file: %q", err)
			}
			return
		}
		for _, claim := range list.Claims() {
			if claim.String() == "" {
				t.Errorf("%+v has no words", claim)
			}
		}
	})
}
