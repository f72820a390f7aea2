// Package alive tells a process that died from one that is only silent.
//
// A process that writes ahead keeps a locked file beside its journal. The system
// lifts the lock when the process dies, however that comes about, and never while
// it is only paused or cut off. So whoever can take the lock knows that the
// journal will not grow.
package alive

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/stormproof/stormproof/internal/journal"
)

// Lock is a process's sign of life.
type Lock struct {
	// File may hold notes for whoever seizes it.
	File *os.File
	path string
}

// Take is called before the process's journal is opened.
func Take(path string) (*Lock, error) {
	// The file gets its name only once it is locked.
	file, err := os.OpenFile(path+".new", os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	lock := &Lock{path: file.Name(), File: file}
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

// Seize returns the lock of a process that has gone, or nil.
func Seize(path string) *Lock {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	lock := &Lock{path: path, File: file}
	if err = lock.try(); err == nil {
		_, err = os.Stat(path) // its owner may have released it just now
	}
	if err != nil {
		lock.PassOn()
		return nil
	}
	return lock
}

func (l *Lock) try() error { return syscall.Flock(int(l.File.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

// Release says that nothing is left to do for the journal.
func (l *Lock) Release() {
	if l != nil {
		_ = os.Remove(l.path) // at worst it is reaped needlessly
		_ = l.File.Close()
	}
}

// PassOn unlocks the file and leaves it, so that another process sees to the journal.
func (l *Lock) PassOn() { _ = l.File.Close() }

// Witness records what it finds. A tracing.Recorder is one.
type Witness interface {
	Reap(process string, lastSeq int64)
	Flush()
}

// Reap records where a dead process's journal ends, if it holds a span. The
// journal must have been written ahead.
func Reap(witness Witness, process, path string) error {
	_ = os.Remove(journal.Draft(path)) // there is hardly ever one
	last, err := journal.LastSeq(path)
	if err == nil && last > 0 {
		witness.Reap(process, last)
		witness.Flush()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
