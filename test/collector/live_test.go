//go:build ci

package collector_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// endless would run for ever, so its bug can only be caught live.
const endless = `
workers: 2
spouts:
  numbers: {use: sequence, with: {rate: 200}}
bolts:
  quick: {use: discard, inputs: {from: numbers}}
  slow: {use: discard, with: {delay: 1ms}, inputs: {from: numbers}}
`

func TestABugIsCaughtLiveThroughTheCollector(t *testing.T) {
	dir := t.TempDir()
	run(t, "go", "build", "-o", dir, "./cmd/worker", "./cmd/verify")
	file := filepath.Join(dir, "endless.yaml")
	must(t, os.WriteFile(file, []byte(endless), 0o600))

	verify := begin(t, filepath.Join(dir, "verify"), "--listen", "0", "--serve", "0", "--fail-fast")
	page, otlp := verify.prints(t, "the live page is at "), verify.prints(t, "receiving OTLP at ")
	s := newStack(t)
	s.env = append(s.env, "VERIFY_OTLP_URL="+otlp, "COLLECTOR_EXPORTERS=[file, otlp_http/jaeger, otlp_http/verify]")
	s.startCollector(t) // with Jaeger away, which must not hold the verifier up

	// A correct run comes first, and stays unblamed.
	run(t, filepath.Join(dir, "worker"), "up", "examples/subscription.yaml", "--out", filepath.Join(dir, "correct"), "--otlp", "grpc://"+s.grpc)
	waitFor(t, "the correct run to pass", func() bool {
		response, err := http.Get(page + "metrics")
		must(t, err)
		metrics, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		return regexp.MustCompile(`(?s)stormproof_running\S+ 0\n.*verdict="pass"} 1\n`).Match(metrics)
	})

	worker := begin(t, filepath.Join(dir, "worker"), "up", file, "--bug", "early-ack", "--out", filepath.Join(dir, "broken"), "--otlp", "http://"+s.http)
	waitFor(t, "verify to end", verify.ended)
	if status, said := verify.cmd.ProcessState.ExitCode(), verify.output(t); status != 1 || !strings.Contains(said, "of the rule sound-ack") || !strings.Contains(said, "PASS") || worker.ended() {
		t.Errorf("verify ended with status %d and:\n%s\nThe worker says:\n%s", status, said, worker.output(t))
	}
}

// program runs until it ends, or is interrupted at the end of the test.
type program struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

func begin(t *testing.T, path string, args ...string) *program {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	p := &program{exec.CommandContext(t.Context(), path, args...), log.Name(), make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = log, log, 20*time.Second
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(os.Interrupt) }
	must(t, p.cmd.Start())
	must(t, log.Close())
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // the test reads the status
	}()
	t.Cleanup(func() { <-p.done })
	return p
}

func (p *program) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *program) output(t *testing.T) string {
	text, err := os.ReadFile(p.log)
	must(t, err)
	return string(text)
}

// prints waits for some words, and returns the next.
func (p *program) prints(t *testing.T, words string) (next string) {
	waitFor(t, words, func() (found bool) {
		_, next, found = strings.Cut(p.output(t), words)
		return found
	})
	return strings.Fields(next)[0]
}
