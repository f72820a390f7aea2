package reaper

import (
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// Lock is a process's sign of life. It holds how much of its spans was shipped.
type Lock struct {
	path string
	file *os.File
}

// TakeLock is called before the process's journal is opened.
func TakeLock(dir rundir.Dir, process string) (*Lock, error) {
	// The file gets its name only once it is locked.
	path := dir.Lock(process)
	file, err := os.OpenFile(path+".new", os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	lock := &Lock{path: file.Name(), file: file}
	if err = lock.try(); err == nil {
		err = os.Rename(lock.path, path)
	}
	if err != nil {
		lock.Release()
		return nil, err
	}
	lock.path = path
	return lock, nil
}

// seize returns the lock of a process that has gone, or nil.
func seize(dir rundir.Dir, process string) *Lock {
	file, err := os.OpenFile(dir.Lock(process), os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	lock := &Lock{path: file.Name(), file: file}
	if err = lock.try(); err == nil {
		_, err = os.Stat(lock.path) // its owner may have released it just now
	}
	if err != nil {
		lock.passOn()
		return nil
	}
	return lock
}

func (l *Lock) try() error { return syscall.Flock(int(l.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

// Release says that nothing is left to do for the journal.
func (l *Lock) Release() {
	if l != nil {
		_ = os.Remove(l.path) // at worst it is reaped needlessly
		_ = l.file.Close()
	}
}

// passOn unlocks the file and leaves it, so that another worker sees to the journal.
func (l *Lock) passOn() { _ = l.file.Close() }

// shippedNote may lack its last two lines, which then read as a journal's first file.
const shippedNote = "shipped %d\nown %d\nafter %d\nmark %d\n"

func (l *Lock) noteShipped(s *Shipment) {
	at := s.journal.Position()
	note := fmt.Appendf(nil, shippedNote, at.Offset, s.own.Offset(), at.After, at.Mark)
	_, _ = l.file.WriteAt(note, 0) // at worst more is shipped twice
}

func (l *Lock) shipped() (o offsets) {
	_, _ = fmt.Fscanf(io.NewSectionReader(l.file, 0, 128), shippedNote, &o.journal.Offset, &o.own, &o.journal.After, &o.journal.Mark)
	o.journal.Offset, o.own = max(o.journal.Offset, 0), max(o.own, 0)
	return o
}
