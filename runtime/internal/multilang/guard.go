package multilang

import (
	"os/exec"
	"sync"
	"syscall"
)

// guard leads a child's process group, and kills it when a pipe from the worker
// closes, as it does however the worker ends. A signal on the parent's death would
// miss a wrapper script's own children. The group also keeps the terminal's Ctrl-C
// from the child.
type guard struct {
	cmd       *exec.Cmd
	killGroup func()
}

func startGuard() (*guard, error) {
	g := &guard{cmd: exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r never; kill -s KILL 0")}
	g.cmd.Env, g.cmd.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := g.cmd.StdinPipe(); err != nil { // cmd keeps it open until Wait
		return nil, err
	}
	g.killGroup = sync.OnceFunc(func() {
		_ = syscall.Kill(-g.group(), syscall.SIGKILL) // its id cannot be reused before the Wait
		_ = g.cmd.Wait()
	})
	return g, g.cmd.Start()
}

func (g *guard) group() int { return g.cmd.Process.Pid }
