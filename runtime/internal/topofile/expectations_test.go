package topofile

import (
	"strings"
	"testing"
)

const withSink = `spouts: {numbers: {use: sequence}}
bolts: {sink: {use: discard, inputs: [{from: numbers}]}}
expect:
  - count: acked
  - `

func TestOnlyAnExpectationOnValuesTurnsTheirRecordingOn(t *testing.T) {
	for claim, want := range map[string]bool{
		"{count: acks, component: sink}":                false,
		"{every: message, reaches: sink}":               false,
		"{values: acked, field: val, found_in: absent}": true,
		"{count: acks, where: {val: 1}}":                true,
		"{values: emits, field: val, include: [1]}":     true,
	} {
		if file, l := parse(t, withSink+claim); l.RecordValues != want || len(file.Expect.Claims()) != 2 {
			t.Errorf("%s: values are recorded: %v", claim, l.RecordValues)
		}
	}
}

func TestExpectationMustFitItsTopology(t *testing.T) {
	for claim, want := range map[string]string{
		"{count: acks, component: snik}":             `expect.1.component: unknown component "snik"; did you mean "sink"?`,
		"{every: message, reaches: snik}":            `expect.1.reaches: unknown bolt "snik"; did you mean "sink"?`,
		"{every: message, reaches: numbers}":         `expect.1.reaches: "numbers" is a spout`,
		"{count: acks, task: 1}":                     "expect.1.task: no task 1",
		"{count: acks, from: number}":                `expect.1.from: unknown sender "number"; did you mean "numbers"?`,
		"{values: emits, field: vall, include: [1]}": `expect.1.field: unknown field "vall"; did you mean "val"?`,
	} {
		if _, err := Parse("t.yaml", []byte(withSink+claim)); err == nil || !strings.HasPrefix(err.Error(), "t.yaml:5: "+want) {
			t.Errorf("%s: got %v, want %s", claim, err, want)
		}
	}
}
