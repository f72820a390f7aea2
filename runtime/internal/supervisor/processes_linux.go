package supervisor

import "syscall"

// A group of its own keeps the terminal's Ctrl-C from a worker. SIGCONT lets a
// paused one notice that its launcher has gone.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGCONT}
}
