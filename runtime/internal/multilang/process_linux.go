package multilang

import "syscall"

// A group of its own keeps the terminal's Ctrl-C from a child, and lets its own
// children be killed with it.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
