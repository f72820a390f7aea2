package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/spantest"
)

func TestLiveFlagsThatDoNotGoTogether(t *testing.T) {
	for args, want := range map[string]string{
		"--serve 0 runs":                        "--serve goes with",
		"--fail-fast runs":                      "--fail-fast goes with",
		"--follow runs --token-file t":          "--token-file goes with --listen",
		"--follow runs --listen 0":              "only one of",
		"--listen 0 --jaeger http://127.0.0.1/": "only one of",
		"--follow --strict runs":                "right after it",
		"--listen 0 runs":                       "takes no path",
		"--listen 0 --deny droped":              `did you mean "dropped"?`,
		"--follow runs --serve here":            "is no address",
		"--listen 0.0.0.0:0":                    "give --token-file, --tls-cert and --tls-key",
	} {
		var stdout, stderr strings.Builder
		if status := run(strings.Fields(args), nil, &stdout, &stderr); status != exitNotJudged || !strings.Contains(stderr.String(), want) || strings.Count(stderr.String(), "\n") != 1 {
			t.Errorf("verify %s: got status %d and %q, want %q", args, status, &stderr, want)
		}
	}
}

func TestFollowTakesTheJudgingFlags(t *testing.T) {
	dir, page := t.TempDir(), filepath.Join(t.TempDir(), "report.html")
	traces := ptrace.NewTraces()
	for line := range bytes.Lines(export(func(s *spantest.Scene) { s.W1.Error(spantest.Near) })) {
		one, _ := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(line)
		one.ResourceSpans().MoveAndAppendTo(traces.ResourceSpans())
	}
	record, _ := (&ptrace.ProtoMarshaler{}).MarshalTraces(traces)
	frame := append(make([]byte, journal.HeaderSize), record...)
	journal.Seal(frame)
	if err := os.WriteFile(filepath.Join(dir, "all.otlp"), frame, 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	status := run([]string{"--follow", dir, "--strict", "--format", "junit", "--html", page}, nil, &stdout, &stderr)
	if _, err := os.Stat(page); status != 1 || !strings.Contains(stdout.String(), "<failure") || err != nil {
		t.Errorf("got status %d, %v, %q and %q", status, err, &stdout, &stderr)
	}
}

func TestASignalEndsListeningWithTheVerdict(t *testing.T) {
	for _, c := range []struct {
		signal syscall.Signal
		spans  []*spantest.Span
		status int
		want   string
	}{
		{syscall.SIGINT, spantest.NewScene().End(), 0, "PASS"},
		{syscall.SIGTERM, spantest.NewScene().Spans, 3, "INCONCLUSIVE"},
	} {
		var stdout strings.Builder
		said, stderr := io.Pipe()
		status := make(chan int, 1)
		go func() { status <- run([]string{"--listen", "0"}, nil, &stdout, stderr) }()
		line, _ := bufio.NewReader(said).ReadString('\n')
		_ = said.Close()
		url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line)
		for request := range bytes.Lines(spantest.JSON(c.spans)) {
			response, err := http.Post(url+"/v1/traces", "application/json", bytes.NewReader(request))
			if err != nil {
				t.Fatal(line, err)
			}
			_ = response.Body.Close()
		}
		if err := syscall.Kill(os.Getpid(), c.signal); err != nil {
			t.Fatal(err)
		}
		if got := <-status; got != c.status || !strings.Contains(stdout.String(), c.want) {
			t.Errorf("after %v: got status %d and:\n%s", c.signal, got, &stdout)
		}
	}
}
