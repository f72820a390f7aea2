package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/spantest"
)

// callOnScene runs the command on a passing run, in a folder that holds the files.
func callOnScene(t *testing.T, args string, files map[string]string) (status int, said string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var output strings.Builder
	status = run(strings.Fields(args), bytes.NewReader(spantest.JSON(spantest.NewScene().End())), &output, &output)
	return status, output.String()
}

func TestExpectRunAndLinkFlags(t *testing.T) {
	files := map[string]string{
		"met.yaml": "- {count: acked}", "unmet.yaml": "- {count: replays}", "wrong.yaml": "- {count: ackd}",
		"unrecorded.yaml": "- {values: emits, include: [[1]]}",
	}
	for args, want := range map[string]struct {
		status int
		says   string
	}{
		"- --expect met.yaml":         {0, "PASS"},
		"- --expect unmet.yaml":       {1, "FAIL"},
		"- --expect unrecorded.yaml":  {3, "INCONCLUSIVE"},
		"- --expect wrong.yaml":       {2, `wrong.yaml:1: 0.count: unknown thing "ackd"; did you mean "acked"?`},
		"- --expect none.yaml":        {2, "none.yaml: cannot read the file of expectations"},
		"- --expect=":                 {2, "--expect must not be empty"},
		"- --run run-1":               {0, "PASS"},
		"- --run run-2":               {2, `unknown run "run-2"; did you mean "run-1"?`},
		"- --jaeger-ui javascript:x":  {2, "is no URL"},
		"- --lookback 1h":             {2, "goes with --jaeger"},
		"- --jaeger http://127.0.0.1": {2, "does not go with standard input"},
	} {
		if status, said := callOnScene(t, args, files); status != want.status || !strings.Contains(said, want.says) {
			t.Errorf("%s: status %d, want %d and %q\n%s", args, status, want.status, want.says, said)
		}
	}
}

func TestHTMLReplacesOnlyAPage(t *testing.T) {
	files := map[string]string{"old.html": "<!DOCTYPE html>old", "w1.otlp": "evidence"}
	for path, want := range map[string]int{"new.html": 0, "old.html": 0, "w1.otlp": 2, ".": 2, filepath.Join("no", "folder.html"): 2} {
		status, said := callOnScene(t, "- --html "+path, files)
		written, _ := os.ReadFile(path)
		if status != want || (status == 0) != bytes.Contains(written, []byte("run-1")) || status == 2 && !strings.Contains(said, path) {
			t.Errorf("%s: status %d, want %d\n%s", path, status, want, said)
		}
	}
}
