package components_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// through sends the numbers up to count through a bolt "b" to a log bolt "z".
func through(count int, bolt string) string {
	return fmt.Sprintf(`
spouts: {s: {use: sequence, with: {count: %d}}}
bolts:
  b: {%s, inputs: {from: s}}
  z: {use: log, inputs: {from: b}}
`, count, bolt)
}

func TestWhatEachBoltEmits(t *testing.T) {
	for bolt, want := range map[string][]string{
		`use: relay`:                           {"[1,1]", "[2,2]", "[3,3]"},
		`use: relay, with: {copies: 2}`:        {"[1,1]", "[1,1]", "[2,2]", "[2,2]", "[3,3]", "[3,3]"},
		`use: relay, with: {copies: 0}`:        {},
		`use: batch, with: {size: 3, wait: 0}`: {"[1,1]"},
		`use: batch, with: {size: 1}`:          {"[1,1]", "[2,2]", "[3,3]"},
		`use: count, with: {field: val}`:       {"[1,1]", "[2,1]", "[3,1]"},
		`use: relay, with: {delay: 1ms}`:       {"[1,1]", "[2,2]", "[3,3]"},
		`use: relay, with: {fail_every: 3}`:    {"[1,1]", "[2,2]", "[3,3]"},
	} {
		t.Run(bolt, func(t *testing.T) {
			r := newRun(t).start(through(3, bolt))
			if totals := r.prove("starved").Totals; totals.Acked != 3 {
				t.Errorf("got %+v", totals)
			}
			r.expect("z", want...)
		})
	}
}

func TestPartialBatchesGoAfterTheWait(t *testing.T) {
	r := newRun(t).start("max_pending: 1" + through(3, `use: batch, with: {size: 100, wait: 5ms}`))
	r.prove()
	r.expect("z", "[1,1]", "[2,2]", "[3,3]")
}

func TestAFailedBatchReplaysAllItsMessages(t *testing.T) {
	r := newRun(t).start(strings.Replace(through(6, `use: batch, with: {size: 3, wait: 0}`), "use: log", "use: log, with: {fail_every: 2}", 1))
	if totals := r.prove().Totals; totals.Failed != 3 || totals.Acked != 6 {
		t.Errorf("got %+v", totals)
	}
}

func TestBoltsAckWithoutSubscribersAndIgnoreTicks(t *testing.T) {
	r := newRun(t)
	r.write("text", "a b\nb\nc\n")
	r.start(`
spouts: {s: {use: lines, with: {path: text, rate: 50}}}
bolts:
  relay: {use: relay, tick: 1ms, inputs: {from: s}}
  batch: {use: batch, tick: 1ms, with: {size: 3, wait: 0}, inputs: {from: s}}
  split: {use: split, tick: 1ms, inputs: {from: s}}
  count: {use: count, tick: 1ms, inputs: {from: s}}
  discard: {use: discard, tick: 1ms, with: {panic_every: 4}, inputs: {from: s}}
  log: {use: log, tick: 1ms, inputs: {from: s}}
`)
	// 3 from the spout, 3 from relay, 1 from batch, 4 from split and 3 from count.
	if totals := r.prove().Totals; totals.Roots != 3 || totals.Acked != 3 || totals.Emits != 14 {
		t.Errorf("got %+v", totals)
	}
	r.expect("log", `["a b"]`, `["b"]`, `["c"]`)
}

func TestDirectSubscribersTakeTurnsOnANamedStream(t *testing.T) {
	r := newRun(t).start(`
spouts: {s: {use: sequence, with: {count: 6, stream: out}}}
bolts:
  a: {use: log, parallelism: 2, inputs: {from: s, stream: out, grouping: direct}}
  b: {use: relay, inputs: {from: s, stream: out, grouping: direct}}
  c: {use: log, parallelism: 2, inputs: {from: b, grouping: direct}}
`)
	copies := map[int64]int{}
	for _, task := range r.prove().Tasks {
		if task.Copies > 0 {
			copies[task.Task] = task.Copies
		}
	}
	if want := map[int64]int{1: 2, 2: 2, 3: 2, 4: 1, 5: 1}; !maps.Equal(copies, want) {
		t.Errorf("copies by task are %v, want %v", copies, want)
	}
	r.expect("c", "[3,3]", "[6,6]")
}

func TestWordCountOnNamedStreams(t *testing.T) {
	r := newRun(t)
	r.write("text", " a\tb\u00a0a \n\n")
	r.start(`
spouts: {s: {use: lines, with: {path: text, stream: lines}}}
bolts:
  split: {use: split, streams: {words: [w]}, inputs: {from: s, stream: lines}}
  count: {use: count, with: {stream: counts}, inputs: {from: split, stream: words}}
  z: {use: log, inputs: {from: count, stream: counts}}
`).prove()
	r.expect("z", `["a",1]`, `["b",1]`, `["a",2]`)
}

func TestLogMultipliesAndNamesTheTransfer(t *testing.T) {
	r := newRun(t).start(strings.Replace(through(2, `use: relay`), "use: log", "use: log, with: {multiply: {modVal: 0.5, val: -10}}", 1))
	r.prove()
	r.expect("z", "[0.5,-10]", "[1.0,-20]")
	for _, line := range r.lines("z") {
		if line.Task != 3 || len(line.TraceID) != 32 || len(line.SpanID) != 16 {
			t.Errorf("got %+v", line)
		}
	}
}

func TestPanicsAreReplayed(t *testing.T) {
	r := newRun(t).start("max_pending: 1" + through(4, `use: relay, with: {panic_every: 2}`))
	if totals := r.prove("task-errors").Totals; totals.Failed != 3 || totals.Acked != 4 {
		t.Errorf("got %+v", totals)
	}
}

func TestIgnoredInputsTimeOut(t *testing.T) {
	r := newRun(t).start("timeout: 20ms\nmax_attempts: 1" + through(2, `use: relay, with: {ignore_every: 1}`))
	if totals := r.prove("unanswered", "given-up", "overdue", "nothing-lost", "starved").Totals; totals.TimedOut != 2 || totals.Roots != 2 {
		t.Errorf("got %+v", totals)
	}
	r.expect("z")
}

func TestSplitNamesAFieldThatIsNotText(t *testing.T) {
	newRun(t).start("on_error: stop" + through(1, `use: split, with: {field: val}`)).expectAbort(`the field "val" holds int64`)
}

func TestDelayEndsWithItsTask(t *testing.T) {
	r := newRun(t).start(through(1, `use: relay, with: {delay: 1h}`) + "  seen: {use: log, inputs: {from: s}}\n")
	r.awaitLine("seen")
	r.cluster.Workers[0].Abort("enough")
	r.expectAbort("enough")
	r.expect("z")
}
