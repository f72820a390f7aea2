package tracing

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/stormproof/stormproof/internal/journal"
)

// file is where a sink puts its frames.
type file struct {
	path        string
	compressor  *journal.Compressor // or nil
	rotateBytes int64               // or 0

	mu   sync.Mutex
	out  *os.File
	size int64 // of out
	// rotated is the stamp of the file before out.
	rotated journal.Stamp
	// err is the first failure. No frame may follow one that is torn or missing.
	err error
	// fatal is nil while the Recorder is opening, when an error can be returned.
	fatal func(error)
}

func createFile(path string, storage Storage) (_ *file, err error) {
	if err := storage.Check(); err != nil {
		return nil, err
	}
	f := &file{path: path, rotateBytes: storage.RotateBytes}
	if storage.Compress == compressZstd {
		if f.compressor, err = journal.NewCompressor(); err != nil {
			return nil, cannotRecord(err)
		}
	}
	// Whoever has the draft is the only one who may take the name.
	if f.out, err = createNew(journal.Draft(path)); err != nil {
		return nil, cannotRecord(err)
	}
	if _, err := os.Lstat(path); err == nil {
		return nil, errors.Join(cannotRecord(&fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}), f.close(), f.remove())
	}
	return f, nil
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// publish returns the failure so far, or else gives the file its name and makes
// any later failure fatal.
func (f *file) publish(fatal func(error)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.err = cannotRecord(os.Rename(journal.Draft(f.path), f.path))
	}
	if f.err == nil {
		f.fatal = func(err error) {
			if fatal != nil {
				fatal(err)
			}
			// To go on would let effects leave the process without their spans.
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	return f.err
}

// write returns once the operating system has the frame. It neither keeps nor
// changes it. The caller does not hold the Recorder's lock, since compressing takes time.
func (f *file) write(frame []byte) {
	f.attempt(func() error {
		if f.compressor != nil {
			frame = f.compressor.Compress(frame)
		}
		if f.rotateBytes > 0 && f.size > 0 && f.size+int64(len(frame)) > f.rotateBytes {
			if err := f.rotate(); err != nil {
				return err
			}
		}
		n, err := f.out.Write(frame)
		f.size += int64(n)
		return err
	})
}

func (f *file) rotate() (err error) {
	if f.rotated, err = journal.Rotate(f.path, f.rotated, time.Now()); err != nil {
		return err
	}
	next, err := createNew(f.path)
	if err != nil {
		return err
	}
	full := f.out
	f.out, f.size = next, 0
	return full.Close()
}

// check treats an error on the way to the file as a write error.
func (f *file) check(err error) {
	f.attempt(func() error { return err })
}

func (f *file) attempt(step func() error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		err := step()
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == journal.Draft(f.path) {
			failed.Path = f.path // an open file keeps the name that it was made with
		}
		f.err = cannotRecord(err)
	}
	if f.err != nil && f.fatal != nil {
		f.fatal(f.err)
	}
}

func (f *file) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return cannotRecord(f.out.Close())
}

func (f *file) remove() error { return os.Remove(journal.Draft(f.path)) }

func cannotRecord(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot record spans: %w", err)
}
