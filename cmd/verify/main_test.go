package main

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/spantest"
)

func export(play func(*spantest.Scene)) []byte {
	s := spantest.NewScene()
	play(s)
	return spantest.JSON(s.End())
}

func TestCommand(t *testing.T) {
	good := export(func(*spantest.Scene) {})
	warned := export(func(s *spantest.Scene) { s.W1.Error(spantest.Near) })
	broken := export(func(s *spantest.Scene) { s.W2.Ack(s.Spans[5]) })
	unstopped := export(func(s *spantest.Scene) { s.Silence(s.W2) })
	skewed := export(func(s *spantest.Scene) {
		s.W1.Start.Set("lacks", []string{"receipts"})
		s.Spans[6].End += time.Millisecond
	})
	foreign := bytes.ReplaceAll(good, []byte("tuple."), []byte("other."))
	torn := append(bytes.Clone(good), good[:50]...)
	for _, c := range []struct {
		args           string
		stdin          []byte
		status         int
		stdout, stderr string
	}{
		{"-", good, 0, "PASS", ""},
		{"- --format JSON", good, 0, `"verdict": "pass"`, ""},
		{"- --format junit", broken, 1, "<failure", ""},
		{"-", broken, 1, "FAIL", ""},
		{"--allow order --allow answer-once -", broken, 0, "PASS", ""},
		{"-", warned, 0, "task-errors", ""},
		{"- --strict", warned, 1, "FAIL", ""},
		{"--deny=task-errors,dropped -", warned, 1, "FAIL", ""},
		{"-", unstopped, 3, "--crashed w2", ""},
		{"--crashed w2 -", unstopped, 0, "PASS", ""},
		{"--crashed w22 -", unstopped, 3, `did you mean "w2"?`, ""},
		{"-", skewed, 3, "--max-skew", ""},
		{"--max-skew 50ms -", skewed, 0, "it is assumed", ""},
		{"-", torn, 0, "torn last record", ""},
		{"--format json -", torn, 0, `"pass"`, "torn last record"},
		{"conver x", nil, exitNotJudged, "", `did you mean the command "verify convert"?`},
		{"--help", nil, 0, "--max-skew", ""},
		{"--help", nil, 0, "Examples:", ""},
		{"--version", nil, 0, "verify ", ""},
		{"", nil, 2, "", "see verify --help"},
		{"-", nil, 3, "standard input is empty", ""},
		{"-", good[:50], 3, "standard input ends within its first record", ""},
		{"-", foreign, 2, "", "but none with the attribute tuple.op"},
		{"no-such-file", nil, 2, "", "no-such-file: "},
		{"--format jsno -", good, 2, "", `did you mean "json"?`},
		{"--format yaml -", good, 2, "", `use one of "json", "junit", "text"`},
		{"--stritc -", good, 2, "", "did you mean --strict?"},
		{"-strict -", good, 2, "", "did you mean --strict?"},
		{"--deny droped -", good, 2, "", `did you mean "dropped"?`},
		{"--max-skew 50 -", good, 2, "", "like 50ms"},
	} {
		var stdout, stderr strings.Builder
		status := run(strings.Fields(c.args), bytes.NewReader(c.stdin), &stdout, &stderr)
		matches := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if status != c.status || !matches(stdout.String(), c.stdout) || !matches(stderr.String(), c.stderr) || strings.Count(stderr.String(), "\n") > 1 {
			t.Errorf("verify %s: got status %d, stdout %q, stderr %q; want %d, %q, %q", c.args, status, &stdout, &stderr, c.status, c.stdout, c.stderr)
		}
	}
}
