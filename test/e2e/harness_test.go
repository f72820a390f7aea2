package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = time.Minute

// sandbox is a test's own working folder, and the commands that it starts there.
type sandbox struct {
	*testing.T
	dir string
	env []string
}

// newSandbox also makes the test parallel, since nothing is shared.
func newSandbox(t *testing.T) *sandbox {
	t.Parallel()
	return newLoneSandbox(t)
}

// newLoneSandbox is for a test that would starve the others.
func newLoneSandbox(t *testing.T) *sandbox {
	noteSources()
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OTEL_") || strings.HasPrefix(v, "STORMPROOF_")
	})
	return &sandbox{T: t, dir: t.TempDir(), env: append(env, "GORACE=atexit_sleep_ms=0")}
}

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, name) }

// write returns name, to be used as an argument.
func (s *sandbox) write(name, text string) string {
	s.Helper()
	s.must(os.WriteFile(s.path(name), []byte(text), 0o666))
	return name
}

// variant writes the subscription example with some text replaced: old, new, old, new…
func (s *sandbox) variant(name string, replacements ...string) string {
	s.Helper()
	source, err := os.ReadFile(subscription)
	s.must(err)
	for pair := range slices.Chunk(replacements, 2) {
		if !strings.Contains(string(source), pair[0]) {
			s.Fatalf("the example has no %q", pair[0])
		}
	}
	return s.write(name, strings.NewReplacer(replacements...).Replace(string(source)))
}

// endless writes a topology that runs until it is told to end.
func (s *sandbox) endless() string { return s.variant("endless.yaml", "count: 100", "rate: 200") }

func (s *sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *sandbox) await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s *sandbox) worker(args ...string) *process {
	return s.start(filepath.Join(bin, "worker"), args...)
}
func (s *sandbox) verify(args ...string) *process {
	return s.start(filepath.Join(bin, "verify"), args...)
}

// process is a command, in a process group of its own as a shell's job is.
type process struct {
	s              *sandbox
	cmd            *exec.Cmd
	stdout, stderr output
	// done is closed once the command and all that share its output, as its workers do, have exited.
	done chan struct{}
}

func (s *sandbox) start(program string, args ...string) *process {
	s.Helper()
	p := &process{s: s, cmd: exec.Command(program, args...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = s.dir, s.env, &p.stdout, &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.must(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // exits reads the status
		close(p.done)
	}()
	s.Cleanup(p.cleanUp)
	return p
}

func (p *process) cleanUp() {
	if !p.exited() {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // it may have exited just now
		select {
		case <-p.done:
		case <-time.After(patience):
			p.s.Errorf("a child of %s outlives it", p.cmd)
		}
	}
	if strings.Contains(p.stderr.String(), "DATA RACE") {
		p.s.Errorf("%s has a data race", p.cmd)
	}
	if p.s.Failed() {
		p.s.Logf("%s\n%s%s", p.cmd, &p.stderr, &p.stdout)
	}
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// exits waits for the command to end with this status, which is -1 if a signal killed it.
func (p *process) exits(status int) *process {
	p.s.Helper()
	p.s.await("the exit of "+p.cmd.String(), p.exited)
	if p.cmd.ProcessState.ExitCode() != status {
		p.s.Fatalf("%s ended with %s, want status %d", p.cmd, p.cmd.ProcessState, status)
	}
	return p
}

// says waits for each text to appear, on standard error or standard output.
func (p *process) says(texts ...string) *process {
	p.s.Helper()
	for _, text := range texts {
		said := func() bool { return strings.Contains(p.stderr.String()+p.stdout.String(), text) }
		if p.s.await(text, func() bool { return said() || p.exited() }); !said() {
			p.s.Fatalf("%s never said %q", p.cmd, text)
		}
	}
	return p
}

// refuses waits for status 2, and for one line on standard error that has all the texts.
func (p *process) refuses(texts ...string) {
	p.s.Helper()
	p.exits(2).says(texts...)
	if strings.Count(p.stderr.String(), "\n") != 1 || p.stdout.String() != "" {
		p.s.Errorf("%s should print one line, on standard error", p.cmd)
	}
}

func (p *process) signal(signal syscall.Signal) {
	p.s.Helper()
	p.s.must(p.cmd.Process.Signal(signal))
}

// ctrlC interrupts the whole process group, as a terminal does.
func (p *process) ctrlC() {
	p.s.Helper()
	p.s.must(syscall.Kill(-p.cmd.Process.Pid, syscall.SIGINT))
}

// output may be read while a command writes it.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
