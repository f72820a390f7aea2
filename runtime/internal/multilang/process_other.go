//go:build !linux

package multilang

import "syscall"

// Here a child whose worker was killed learns of it only from its closed pipes.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
