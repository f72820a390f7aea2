package multilang

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// stdout is the reading end of a child's output. It stays out of Go's poller, which each
// of the child's writes would wake: that costs both sides more than the message does.
type stdout struct {
	file *os.File
	// leeway is how long the child's words may gather before they are read.
	leeway func() time.Duration
	// givenUp ends the reading, though a process that left the child's group may keep the pipe open.
	givenUp atomic.Bool
	flowing bool // the last read was large, so the pipe might fill
}

func newStdout() (ours *stdout, theirs *os.File, err error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return &stdout{file: os.NewFile(uintptr(ends[0]), "stdout")}, os.NewFile(uintptr(ends[1]), "stdout"), nil
}

func (s *stdout) Read(into []byte) (int, error) {
	if pause := s.leeway(); pause > 0 && !s.flowing {
		_, _ = unix.Select(0, nil, nil, nil, new(unix.NsecToTimeval(int64(pause)))) // time.Sleep may round up to a millisecond
	}
	if err := s.awaitWords(); err != nil {
		return 0, err
	}
	n, err := s.file.Read(into)
	s.flowing = n > 16<<10
	return n, err
}

func (s *stdout) awaitWords() error {
	raw, err := s.file.SyscallConn()
	for ready := 0; err == nil && ready <= 0; {
		if s.givenUp.Load() {
			return os.ErrDeadlineExceeded
		}
		var failure error
		err = raw.Control(func(fd uintptr) {
			ready, failure = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(lastWordsTime.Milliseconds()))
		})
		if failure != nil && !errors.Is(failure, unix.EINTR) {
			return failure
		}
	}
	return err
}

func (s *stdout) Close() error { return s.file.Close() }
