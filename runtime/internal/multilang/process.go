package multilang

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"github.com/stormproof/stormproof/runtime/internal/secret"
)

const (
	stderrKept = 2048
	// lastWordsTime is how long a child has to exit once its input is closed, and
	// to be read to the end once it has exited.
	lastWordsTime = 500 * time.Millisecond
)

// process is a running child and its pipes.
type process struct {
	cmd    *exec.Cmd
	guard  *guard
	stdin  *os.File
	stdout *os.File
	stderr stderrTail
	exited chan struct{}
}

func startProcess(config Config, log *zerolog.Logger) (*process, error) {
	program, err := config.program()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(program, config.Command[1:]...), stderr: stderrTail{log: log}, exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stderr, p.cmd.WaitDelay = config.Folder, &p.stderr, lastWordsTime
	p.cmd.Env = slices.DeleteFunc(p.cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, secret.Variable+"=") })
	// Not cmd's own pipes, which Wait would close under their reader.
	theirStdin, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirStdin.Close() }()
	stdout, theirStdout, err := os.Pipe()
	if err != nil {
		_ = stdin.Close()
		return nil, err
	}
	defer func() { _ = theirStdout.Close() }()
	p.stdin, p.stdout, p.cmd.Stdin, p.cmd.Stdout = stdin, stdout, theirStdin, theirStdout

	if p.guard, err = startGuard(); err == nil {
		p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.guard.group()}
		if err = p.cmd.Start(); err != nil {
			p.guard.killGroup()
		}
	}
	if err != nil {
		_, _ = stdin.Close(), stdout.Close()
		return nil, fmt.Errorf("cannot run %q: %w", config.Command[0], err)
	}
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // cmd.ProcessState tells how it went
		p.killGroup()
		time.AfterFunc(lastWordsTime, func() { _ = stdout.SetReadDeadline(time.Now()) })
	}()
	return p, nil
}

// killGroup kills the child and whatever it started.
func (p *process) killGroup() {
	p.guard.killGroup()
	_ = p.cmd.Process.Kill() // in case it has left the group
}

// end kills the child unless it exits within grace, and closes its pipes.
func (p *process) end(grace time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(grace):
		p.killGroup()
		<-p.exited
	}
	_, _ = p.stdin.Close(), p.stdout.Close()
}

// stderrTail logs a child's standard error, and keeps the end of it.
type stderrTail struct {
	log *zerolog.Logger

	mu   sync.Mutex
	tail []byte
}

func (s *stderrTail) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		size, line, _ := bufio.ScanLines(rest, true)
		s.log.Warn().Bytes("text", line).Msg("stderr")
		rest = rest[size:]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tail = append(s.tail, data...)
	s.tail = slices.Clone(s.tail[max(0, len(s.tail)-stderrKept):])
	return len(data), nil
}

func (s *stderrTail) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(s.tail), ""))
}
