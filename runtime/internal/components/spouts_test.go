package components_test

import (
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/checkpoint"
	"github.com/stormproof/stormproof/runtime/internal/engine"
)

// logged is a topology of one spout, whose tasks come first, and a log bolt "z".
func logged(spout string) string {
	return "spouts: {s: " + spout + "}\nbolts: {z: {use: log, inputs: {from: s}}}\n"
}

// firstTaskAt leaves a checkpoint for task 1 to find.
func (r *run) firstTaskAt(id string) func(*engine.Config) {
	return func(c *engine.Config) {
		r.must(c.Out.Claim(c.Run))
		r.must(checkpoint.File{Path: c.Out.Checkpoint(1), Run: c.Run, Component: "s", Task: 1}.Save(id))
	}
}

func TestSequenceIsSharedAmongItsTasks(t *testing.T) {
	r := newRun(t).start(logged(`{use: sequence, parallelism: 3, with: {count: 5, modulo: 2, rate: 1000}}`))
	if totals := r.prove().Totals; totals.Messages != 5 || totals.Acked != 5 {
		t.Errorf("got %+v", totals)
	}
	r.expect("z", "[1,1]", "[0,2]", "[1,3]", "[0,4]", "[1,5]")
}

func TestUntrackedSequenceHasNoRoots(t *testing.T) {
	r := newRun(t).start(logged(`{use: sequence, with: {count: 2, tracked: false}}`))
	if totals := r.prove("untracked").Totals; totals.Roots != 0 {
		t.Errorf("got %+v", totals)
	}
	r.expect("z", "[1,1]", "[2,2]")
}

func TestEndlessSequenceDrainsWhileItWaitsForItsRate(t *testing.T) {
	r := newRun(t).start(logged(`{use: sequence, with: {rate: 0.0001}}`))
	r.awaitLine("z")
	r.cluster.Workers[0].Drain()
	if stop := r.prove().Outcomes[0].Reason; stop != "drained" {
		t.Errorf("the worker stopped %s", stop)
	}
	r.expect("z", "[1,1]")
}

func TestLinesAreSharedAmongTheTasks(t *testing.T) {
	r := newRun(t)
	r.write("text", "\ufeffone\r\n\r\nsame\r\nsame")
	if totals := r.start(logged(`{use: lines, parallelism: 5, with: {path: text}}`)).prove().Totals; totals.Messages != 4 {
		t.Errorf("got %+v", totals)
	}
	r.expect("z", `["one"]`, `[""]`, `["same"]`, `["same"]`)
}

func TestSpoutsResumeAfterTheirCheckpoints(t *testing.T) {
	for spout, want := range map[string][]string{
		`{use: sequence, parallelism: 2, with: {count: 5}}`: {"[2,2]", "[4,4]", "[5,5]"},
		`{use: lines, parallelism: 2, with: {path: text}}`:  {`["b"]`, `["d"]`, `["e"]`},
	} {
		t.Run(spout, func(t *testing.T) {
			r := newRun(t)
			r.write("text", "a\nb\nc\nd\ne\n")
			r.start(logged(spout), r.firstTaskAt("3")).prove()
			r.expect("z", want...)
		})
	}
}

func TestImpossibleCheckpointsAbortTheRun(t *testing.T) {
	for _, c := range []struct{ spout, checkpoint, want string }{
		{`{use: sequence}`, "three", `the checkpoint "three" is not the id`},
		{`{use: sequence, with: {count: 2}}`, "3", "past the sequence's end"},
		{`{use: lines, with: {path: text}}`, "3", "is shorter"},
	} {
		t.Run(c.want, func(t *testing.T) {
			r := newRun(t)
			r.write("text", "a\nb\n")
			r.start(logged(c.spout), r.firstTaskAt(c.checkpoint)).expectAbort(c.want)
		})
	}
}

func TestWordsComeInTurn(t *testing.T) {
	r := newRun(t).start(`
spouts: {colours: {use: words, parallelism: 2, with: {list: [red, green, blue], count: 4}}}
bolts: {sink: {use: log, inputs: [{from: colours}]}}`)
	r.prove()
	r.expect("sink", `["red"]`, `["green"]`, `["blue"]`, `["red"]`)
}

func TestTheLongestLineFitsATuple(t *testing.T) {
	r := newRun(t)
	r.write("long.txt", strings.Repeat("x", 16<<20-1024))
	result := r.start(`
spouts: {text: {use: lines, with: {path: long.txt}}}
bolts: {sink: {use: discard, inputs: [{from: text}]}}`).prove()
	if result.Totals.Acked != 1 {
		t.Error(result.Text)
	}
}
