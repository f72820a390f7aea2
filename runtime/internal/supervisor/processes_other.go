//go:build !linux

package supervisor

import "syscall"

// A group of its own keeps the terminal's Ctrl-C from a worker. If the group is
// orphaned while paused, the system hangs it up.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
