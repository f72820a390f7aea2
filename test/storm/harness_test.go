//go:build ci

// Package storm_test runs topologies on a real Apache Storm cluster, and judges what the recorder wrote.
package storm_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/export"
)

const (
	repository = "../.."
	topologies = "tracing/storm/examples/topologies/"
)

// onStorm runs files on one cluster, and returns the folder of the runs.
func onStorm(t *testing.T, flags []string, files ...string) string {
	t.Helper()
	return onStormIn(t, filepath.Join(t.TempDir(), "on storm"), flags, files...)
}

func onStormIn(t *testing.T, dir string, flags []string, files ...string) string {
	t.Helper()
	launcher := command(t, "tracing/storm/run-example", slices.Concat(flags, []string{dir}, files)...)
	if out, err := launcher.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", launcher, err, out)
	}
	return dir
}

// command is to run in the repository's root.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = repository
	return cmd
}

// judge returns the one run in dir, which must have this verdict.
func judge(t *testing.T, dir string, opts assertions.Options, want assertions.Verdict) assertions.Run {
	t.Helper()
	result, err := assertions.Verify([]string{dir}, opts)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Runs) != 1 || result.Verdict != want {
		t.Fatalf("want one run that is a %s, got:\n%s", want, inWords(t, result))
	}
	return result.Runs[0]
}

func inWords(t *testing.T, result *assertions.Result) string {
	var words strings.Builder
	if err := result.WriteText(&words); err != nil {
		t.Error(err)
	}
	return words.String()
}

// proved returns a run that passes with no warning, and in which tuples crossed between workers.
func proved(t *testing.T, dir string) assertions.Run {
	t.Helper()
	judged := judge(t, dir, assertions.Options{Strict: true}, assertions.Pass)
	if !slices.ContainsFunc(judged.Tasks, func(task assertions.Task) bool { return task.TCP > 0 }) {
		t.Errorf("no copy crossed between workers: %+v", judged.Tasks)
	}
	equal(t, "what Storm lacks", strings.Join(judged.Lacks, " "), "drops receipts routing timers")
	return judged
}

func eachSpan(t *testing.T, dir string, visit func(*export.Span)) {
	t.Helper()
	if _, err := export.Read([]string{filepath.Join(dir, "traces")}, nil, visit); err != nil {
		t.Fatal(err)
	}
}

func text(span *export.Span, key string) string {
	return string(export.Find(span.Attributes, key).Text)
}

func rule(t *testing.T, judged assertions.Run, id string) assertions.Rule {
	t.Helper()
	at := slices.IndexFunc(judged.Rules, func(r assertions.Rule) bool { return r.ID == id })
	if at < 0 {
		t.Fatalf("no rule %s among %+v", id, judged.Rules)
	}
	return judged.Rules[at]
}

func copies(judged assertions.Run, component string) (n int) {
	for _, task := range judged.Tasks {
		if task.Component == component {
			n += task.Copies
		}
	}
	return n
}

func warns(judged assertions.Run, id string) bool {
	return slices.ContainsFunc(judged.Warnings, func(w assertions.Warning) bool { return w.ID == id })
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
