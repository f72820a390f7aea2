package multilang_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

type ended struct {
	clustertest.Result
	// log is the workers', and childLog the children's.
	log, childLog string
}

// parse reads a topology file in which <NAME> is the command of a script.
func parse(t *testing.T, source string) *runtime.Plan {
	t.Helper()
	binary, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	source = regexp.MustCompile(`<(.*?)>`).ReplaceAllString(source, fmt.Sprintf(`[%q, child, "$1"]`, binary))
	file, err := topofile.Parse(filepath.Join(t.TempDir(), "t.yaml"), []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return file.Plan
}

func run(t *testing.T, source string, meanwhile ...func(*clustertest.Cluster)) ended {
	t.Helper()
	cluster := clustertest.Start(t, parse(t, source), 2)
	for _, act := range meanwhile {
		act(cluster)
	}
	result := ended{Result: cluster.Wait()}
	for _, worker := range []string{"w1", "w2"} {
		text, _ := os.ReadFile(cluster.Dir.Log(worker))
		result.log += string(text)
	}
	files, _ := filepath.Glob(cluster.Dir.Log("*.child*"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		result.childLog += string(text)
	}
	return result
}

// into is a topology of so many numbers into one scripted bolt.
func into(script string, count int, settings, boltKeys string) string {
	return fmt.Sprintf(`%s
spouts: {numbers: {use: sequence, with: {count: %d}}}
bolts:
  child: {command: <%s>, streams: {default: [a, b], about: [facts]}, inputs: [{from: numbers}], %s}
`, settings, count, script, boltKeys)
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %s in\n%s", part, text)
		}
	}
}

func TestBoltSpeaksTheWholeProtocol(t *testing.T) {
	t.Parallel()
	result := run(t, `
timeout: 1500ms
max_attempts: 0
spouts: {numbers: {use: sequence, with: {count: 1}}}
bolts:
  child:
    command: <echo>
    with: {own: [1, x]}
    streams: {default: [a, b], about: [facts]}
    inputs: [{from: numbers, grouping: fields, fields: [val]}]
  about: {use: log, inputs: [{from: child, stream: about, grouping: direct}]}
  sink: {use: discard, parallelism: 2, inputs: [{from: child, grouping: all}]}
`)
	result.MustPass("late-acks", "overdue", "task-errors")
	var want strings.Builder
	var facts any
	if err := json.Unmarshal([]byte(`{"tasks": [4, 5], "from": ["numbers", "default", 3],
"conf": {"own": [1, "x"], "topology.name": "t", "topology.debug": false, "topology.enable.message.timeouts": true,
  "topology.message.timeout.secs": 2, "topology.max.spout.pending": 1000},
"context": {"taskid": 2, "componentid": "child", "streams": ["about", "default"],
  "task->component": {"1": "about", "2": "child", "3": "numbers", "4": "sink", "5": "sink"},
  "stream->outputfields": {"about": ["facts"], "default": ["a", "b"]},
  "stream->target->grouping": {"about": {"about": {"type": "DIRECT"}}, "default": {"sink": {"type": "ALL"}}},
  "source->stream->grouping": {"numbers": {"default": {"type": "FIELDS", "fields": ["val"]}}},
  "source->stream->fields": {"numbers": {"default": ["modVal", "val"]}}}}`), &facts); err != nil {
		t.Fatal(err)
	}
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(facts)
	mustHold(t, result.log, strings.TrimSpace(want.String()))
	mustHold(t, result.childLog, `"level":"warn"`, `"text":"žluť"`, `"text":"not fatal"`, `"name":"seen"`)
}

func TestHealthyBolts(t *testing.T) {
	for script, keys := range map[string]string{
		"acks": "", "logs an exception": "", "never syncs": "", "acks on ticks": "tick: 20ms", "busy": "with: {topology.subprocess.timeout.secs: 2}",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			source := into(script, 60, "", keys)
			if script == "acks on ticks" {
				source = strings.Replace(source, "[a, b]", "[period]", 1)
			}
			if roots := run(t, source).MustPass().Totals.Roots; roots != 60 {
				t.Errorf("%d roots", roots)
			}
		})
	}
}

func TestChildCanReject(t *testing.T) {
	t.Parallel()
	if account := run(t, into("rejects", 3, "", "")).MustPass().Account; account.Rejected != 3 {
		t.Error(account.Text)
	}
}

func TestChildsMisuseIsNamed(t *testing.T) {
	for script, rule := range map[string]string{"acks twice": "answer-once", "emits late": "anchor-order"} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			if result := run(t, into(script, 1, "", "")); !slices.Equal(result.Violated(), []string{rule}) {
				t.Error(result.Text)
			}
		})
	}
}

func TestChildThatDiesOrHangsIsRestarted(t *testing.T) {
	for script, reason := range map[string]string{
		"dies once":  `ValueError: boom; then the child process ended (exit status 3)`,
		"hangs once": "a tuple and the heartbeat after it went unanswered, so the child process was killed after 2s of silence",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			result := run(t, into(script, 3, "", "with: {topology.subprocess.timeout.secs: 2}"))
			if result.MustPass("task-errors"); result.Warned("task-errors") != 1 || result.Totals.Failed != 1 {
				t.Error(result.Text)
			}
			mustHold(t, result.log, reason)
		})
	}
}

func TestWhatAbortsARun(t *testing.T) {
	for script, c := range map[string]struct{ settings, keys, cause string }{
		"prints":         {"", "", "printed what is not the multilang protocol; print to standard error instead; its own words are in logs/task-1.child.log"},
		"floods":         {"", "", "sent a message of over 32 MiB"},
		"too wide":       {"", "", `2 values for stream "default", whose fields are ["a"]`},
		"wrong stream":   {"", "", `unknown stream "abut"; did you mean "about"?`},
		"broken JSON":    {"", "", "sent what is no multilang message"},
		"dies once":      {"on_error: stop", "", "ValueError: boom"},
		"mute":           {"", "with: {topology.subprocess.timeout.secs: 0.3}", "the handshake went unanswered"},
		"cannot start":   {"", "", "ended (exit status 1) before its handshake was complete, in the folder"},
		"lacks storm.py": {"", "", "come in Storm's multilang-python"},
		"always dies":    {"max_attempts: 0", "", "12 times in a row"},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			result := run(t, strings.Replace(into(script, 1, c.settings, c.keys), "[a, b]", "[a]", 1))
			mustHold(t, result.Outcomes[0].Cause, "child task 1 on w1: ", c.cause)
		})
	}
}

func TestSpoutKeepsItsOwnIDsAndReplaysForItself(t *testing.T) {
	for with, want := range map[string]int{"{}": 3, "{forget: true}": 2} {
		t.Run(with, func(t *testing.T) {
			t.Parallel()
			result := run(t, `
max_pending: 1
spouts: {child: {command: <spout>, with: `+with+`, fields: [v], unique_ids: true, end_when_idle: 100ms}}
bolts:
  picky: {command: <fails once>, inputs: [{from: child}]}
  sink: {use: log, inputs: [{from: child}]}
`)
			if result.Totals.Acked != want || result.Totals.Failed != 1 || len(result.Recorded(contract.OpGiveUp)) > 0 || result.Warned("untracked") != 1 {
				t.Error(result.Text)
			}
			mustHold(t, result.Recorded(contract.OpStart, contract.AttrTopology)[0], `"unique_ids":true`, `"own_replay":true`)
			mustHold(t, result.log, `"values":[["žluť",1,1.5]]`)
		})
	}
}

func TestDrainLetsASpoutFinishItsTurn(t *testing.T) {
	t.Parallel()
	result := run(t, `
max_pending: 2
spouts: {child: {command: <fifty a turn>, fields: [v]}}
bolts: {sink: {use: discard, with: {delay: 1ms}, inputs: [{from: child}]}}
`, func(cluster *clustertest.Cluster) {
		clustertest.Await(t, "an ack", func() bool { return cluster.Progress().Acked > 0 })
		cluster.Workers[0].Drain()
	})
	mustRecord(t, result.Recorded(contract.OpBurst, contract.AttrReason), "one next emitted past max_pending (2)")
	if acked := result.MustPass("burst").Totals.Acked; acked%50 != 0 {
		t.Errorf("%d messages were acked", acked)
	}
}

func TestAMessageThatADrainRefusesIsOpen(t *testing.T) {
	t.Parallel()
	result := run(t, `
spouts: {child: {command: <emits from ack>, fields: [v]}}
bolts: {sink: {use: discard, with: {delay: 1ms}, inputs: [{from: child}]}}
`, func(cluster *clustertest.Cluster) {
		clustertest.Await(t, "an ack", func() bool { return cluster.Progress().Acked > 0 })
		cluster.Workers[0].Drain()
	})
	if account := result.MustPass("nothing-open").Account; account.Open != 1 {
		t.Errorf("got %s", account.Text)
	}
}
