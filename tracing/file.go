package tracing

import (
	"fmt"
	"os"
	"sync"
)

// file is where a sink puts its frames.
type file struct {
	out *os.File

	mu sync.Mutex
	// err is the first failure. No frame may follow one that is torn or missing.
	err error
	// fatal is nil while the Recorder is opening, when an error can be returned.
	fatal func(error)
}

func createFile(path string) (*file, error) {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, cannotRecord(err)
	}
	return &file{out: out}, nil
}

// arm returns the failure so far, or else makes any later one fatal.
func (f *file) arm(fatal func(error)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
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

func (f *file) write(frame []byte) {
	f.attempt(func() error {
		_, err := f.out.Write(frame)
		return err
	})
}

// check treats an error on the way to the file as a write error.
func (f *file) check(err error) {
	f.attempt(func() error { return err })
}

func (f *file) attempt(step func() error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.err = cannotRecord(step())
	}
	if f.err != nil && f.fatal != nil {
		f.fatal(f.err)
	}
}

func (f *file) close() error { return cannotRecord(f.out.Close()) }

func (f *file) remove() error { return os.Remove(f.out.Name()) }

func cannotRecord(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot record spans: %w", err)
}
