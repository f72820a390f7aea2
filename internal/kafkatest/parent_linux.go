package kafkatest

import "syscall"

// endWithParent is for a test that panics or times out, and so skips its cleanups.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
