package multilang

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/secret"
)

// lastWordsTime is how long a child has to exit once its input is closed, and
// to be read to the end once it has exited.
const lastWordsTime = 500 * time.Millisecond

// process is a running child and its pipes.
type process struct {
	cmd    *exec.Cmd
	guard  *guard
	stdin  *os.File
	stdout *stdout
	exited chan struct{}
}

func startProcess(config Config, stderr io.Writer) (*process, error) {
	program, err := config.program()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(program, config.Command[1:]...), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stderr, p.cmd.WaitDelay = config.Folder, stderr, lastWordsTime
	p.cmd.Env = slices.DeleteFunc(p.cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, secret.Variable+"=") })
	// Not cmd's own pipes, which Wait would close under their reader.
	theirStdin, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirStdin.Close() }()
	stdout, theirStdout, err := newStdout()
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
		time.AfterFunc(lastWordsTime, func() { stdout.givenUp.Store(true) })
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
