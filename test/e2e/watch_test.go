package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// page returns the address that `worker up --serve` prints.
func (p *process) page() string {
	p.s.Helper()
	_, rest, _ := strings.Cut(p.says("The live page is at ", "Running ").stderr.String(), "The live page is at ")
	return strings.Fields(rest)[0]
}

func (s *sandbox) get(url string) string {
	s.Helper()
	answer, err := http.Get(url)
	s.must(err)
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(answer.Body)
	s.must(err)
	return string(body)
}

func TestUpServesAndShowsTheRunSoFar(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.steady(), "--serve=127.0.0.1:0")
	page := up.page()
	for path, want := range map[string]string{"": "<html", "result.json": `"so_far"`, "metrics": `stormproof_component_pending{component="sink"`} {
		s.await(want, func() bool { return strings.Contains(s.get(page+path), want) })
	}
	s.worker("up", s.steady(), "--out", out, "--serve", strings.Trim(strings.TrimPrefix(page, "http:"), "/")).refuses("--serve", "in use")
	if _, err := os.Stat(s.path(out)); err == nil {
		t.Error("a run began")
	}
	up.says(" done, 0 lost, ", "(sink ", " pending, 0 failed, p99 ", " on disk").drain(0)
}

func TestFailFastEndsAnEndlessRun(t *testing.T) {
	s := newSandbox(t)
	s.worker("up", s.steady(), "--out", out, "--bug=duplicate", "--fail-fast").exits(1).says("--fail-fast was given", "of the rule no-duplicate", "FAIL")
	s.verify(out).exits(1)
	s.worker("up", subscription, "--fail-fast").exits(0)
}

func TestWrongWatchFlagsCostNoRun(t *testing.T) {
	s := newSandbox(t)
	s.write("e.yaml", "[{count: acked}]")
	for flags, want := range map[string]string{
		"--keep=1GB --no-verify":      "--keep needs a verdict",
		"--keep=1GB --recorder=none":  "--keep needs a verdict",
		"--serve=0 --no-verify":       "--serve needs a verdict",
		"--fail-fast --no-verify":     "--fail-fast needs a verdict",
		"--keep=1GB --expect=e.yaml":  "they are judged at the end",
		"--keep=100":                  "a whole number and a unit",
		"--keep=0MB":                  "above 0",
		"--keep=100MB --rotate=100MB": "at most 25.0 MB",
		"--serve=nowhere":             "is no address",
	} {
		s.worker(append([]string{"up", subscription}, strings.Fields(flags)...)...).refuses(want)
	}
	if _, err := os.Stat(s.path("runs")); err == nil {
		t.Error("a run began")
	}
}

func TestNoVerifyStartsNoVerifier(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.endless(), "--no-verify", "--out", out)
	if s.awaitTuples("w1"); up.childWith("--judge-for-launcher") != nil {
		t.Error("the run is being verified")
	}
	up.drain(0)
}

func TestRunOutlivesItsVerifier(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.endless(), "--out", out)
	s.awaitTuples("w1")
	s.must(up.childWith("--judge-for-launcher").Kill())
	up.says("verifying has ended").drain(3).says("The run drained", "The run is safe in out")
	s.proved()
}

func TestTerminalGetsATableThatGoesBeforeTheVerdict(t *testing.T) {
	s := newSandbox(t)
	if exec.Command("script", "--version").Run() != nil {
		t.Skip("a terminal needs util-linux's script")
	}
	s.env = append(s.env, "TERM=xterm", "SHELL=/bin/sh")
	up := s.start("script", "-qec", "exec "+filepath.Join(bin, "worker")+" up "+s.steady(), os.DevNull).says("done/s", "\x1b[K  sink ")
	s.must(up.childWith("up").Signal(os.Interrupt))
	_, last, _ := strings.Cut(up.exits(0).stdout.String(), "\r\x1b[JThe run drained")
	if !strings.Contains(last, "PASS") || strings.Contains(last, "done/s") {
		t.Errorf("the run ended with %q", last)
	}
}
