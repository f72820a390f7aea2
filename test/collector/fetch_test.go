//go:build ci

package collector_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/jaeger"
)

// manyRoots is several times what one search returns.
const manyRoots = `
name: many
workers: 3
timeout: 5s
spouts:
  source: {use: sequence, with: {count: 5000, rate: 2000}, fields: [modVal, val]}
bolts:
  sink:
    use: log
    parallelism: 3
    inputs: [{from: source, grouping: fields, fields: [modVal]}]
`

// countedRun leaves out times, which Jaeger gives in whole microseconds.
type countedRun struct {
	Run, Verdict string
	Spans        int
	Totals       struct{ Messages, Roots, Emits, Copies, Transfers, Drops, Acked, Failed, Abandoned int }
	Processes    []struct {
		ID, State string
		Spans     int
	}
	Tasks []struct{ Task, Emits, Copies, Local, TCP, Acks, Fails int }
	Rules []struct {
		ID, Verdict                           string
		Checked, Excused, Violations, Unknown int
	}
	Warnings []struct {
		ID    string
		Count int
	}
}

func TestJaegerGivesTheVerdictAndCountsOfTheJournals(t *testing.T) {
	folder := t.TempDir()
	run(t, "go", "build", "-o", folder, "./cmd/worker", "./cmd/verify")
	verify := func(args ...string) []countedRun {
		var result struct{ Runs []countedRun }
		must(t, json.Unmarshal(run(t, filepath.Join(folder, "verify"), append(args, "--format", "json")...), &result))
		return result.Runs
	}
	s := newStack(t)
	s.startJaeger(t)
	ui, receiver := "http://"+s.jaegerUI, s.setting("JAEGER_OTLP_URL")

	topology, killed := filepath.Join(folder, "many.yaml"), filepath.Join(folder, "killed")
	must(t, os.WriteFile(topology, []byte(manyRoots), 0o644))
	run(t, filepath.Join(folder, "worker"), "up", topology, "--out", killed, "--otlp", receiver, "--fault", "kill:w2@1s")
	journals := verify(killed)
	lost := 0
	for _, process := range journals[0].Processes {
		if process.State == "lost" {
			lost++
		}
	}
	if journals[0].Totals.Roots < 5000 || lost != 1 {
		t.Fatalf("the journals hold %+v", journals)
	}
	if fetched := verify("--jaeger", ui); !reflect.DeepEqual(fetched, journals) {
		t.Errorf("Jaeger gives\n%+v\nthe journals\n%+v", fetched, journals)
	}

	// A second run is pushed twice, so Jaeger holds each of its spans twice.
	stored := filepath.Join(folder, "stored")
	run(t, filepath.Join(folder, "worker"), "up", "examples/diamond.yaml", "--out", stored)
	run(t, filepath.Join(folder, "verify"), "push", "--otlp", receiver, stored, stored)
	want := verify(stored)
	if fetched := verify("--jaeger", ui, "--run", want[0].Run); !reflect.DeepEqual(fetched, want) {
		t.Errorf("after a push Jaeger gives\n%+v\nthe journals\n%+v", fetched, want)
	}

	for address, want := range map[string]string{ui: want[0].Run, receiver: "OTLP port", ui + "/wrong": "Jaeger's UI"} {
		if err := jaeger.Fetch(t.Context(), address, "no-such-run", jaeger.DefaultLookback, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func TestARunThatJaegerPartlyEvictedIsInconclusive(t *testing.T) {
	folder := t.TempDir()
	run(t, "go", "build", "-o", folder, "./cmd/worker", "./cmd/verify")
	s := newStack(t)
	config, err := os.ReadFile(filepath.Join(repository, "tools/jaeger/config.yaml"))
	must(t, err)
	small, topology := filepath.Join(folder, "jaeger.yaml"), filepath.Join(folder, "few.yaml")
	must(t, os.WriteFile(small, regexp.MustCompile(`max_traces: \d+`).ReplaceAll(config, []byte("max_traces: 150")), 0o644))
	must(t, os.WriteFile(topology, []byte(strings.Replace(manyRoots, "5000", "100", 1)), 0o644))
	s.start(t, "bin/jaeger", small)
	for _, name := range []string{"old", "new"} {
		run(t, filepath.Join(folder, "worker"), "up", topology, "--out", filepath.Join(folder, name), "--otlp", s.setting("JAEGER_OTLP_URL"))
	}
	verdicts := func(args ...string) (runs []countedRun) {
		out, err := exec.CommandContext(t.Context(), filepath.Join(folder, "verify"), append(args, "--jaeger", "http://"+s.jaegerUI, "--format", "json")...).Output()
		var result struct{ Runs []countedRun }
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 || json.Unmarshal(out, &result) != nil {
			t.Fatalf("verify %v: got %v, want status 3\n%s", args, err, out)
		}
		return result.Runs
	}
	both := verdicts()
	slices.SortFunc(both, func(a, b countedRun) int { return strings.Compare(a.Verdict, b.Verdict) })
	if len(both) != 2 || both[0].Verdict != "inconclusive" || both[1].Verdict != "pass" {
		t.Fatalf("got %+v", both)
	}
	if alone := verdicts("--run", both[0].Run); !reflect.DeepEqual(alone, both[:1]) {
		t.Errorf("with --run: got %+v, want %+v", alone, both[0])
	}
}

func (s *stack) setting(name string) string {
	for _, variable := range s.env {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}
