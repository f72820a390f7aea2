//go:build !linux

package flat

func preferHugePages(_, _ uintptr) {}
