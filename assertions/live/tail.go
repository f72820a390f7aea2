package live

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/stormproof/stormproof/internal/journal"
)

const (
	// biteSize is about how much of one journal is fed before the others have their turn.
	biteSize = 256 << 10
	// largestFrame is the verifier's limit.
	largestFrame = 128 << 20
)

// Fed says how much of a journal the verifier has been given.
type Fed struct {
	// Path is the journal's own name, which its newest file has.
	Path string
	// At is where the rest begins. So the rotated files with stamps up to At.After are all fed.
	At journal.Position
	// Latest is the latest time of those spans, in nanoseconds since 1970.
	Latest int64
	// Through and Kept are the [assertions.Watch.Held] of the process that the journal is named after.
	Through int64
	Kept    []int64
}

// tail reads one journal as it grows and rotates.
type tail struct {
	Fed
	reader *journal.Reader
	// size counts the bytes that were fed, in all files.
	size int64
	// damage, once set, ends the reading.
	damage error
	// closed says that a pruned journal has no more to give: it was deleted, or all that its crashed process wrote is judged.
	closed bool
}

// next appends to b some of the whole frames that follow, which together are one record.
func (t *tail) next(b []byte) (_ []byte, err error) {
	if t.reader == nil {
		if t.reader, t.At, err = journal.Resume(t.Path, t.At); err != nil {
			return b, unlessAbsent(err)
		}
	}
	for {
		// Asked before reading, or frames written just before a rotation would be missed.
		rotated := t.reader.Rotated(t.Path)
		if b, err = t.join(b); len(b) > 0 || err != nil || !rotated {
			return b, err
		}
		next, at, err := t.reader.Next(t.Path, t.At)
		if err != nil {
			return b, unlessAbsent(err)
		}
		t.reader.Close()
		t.reader, t.At = next, at
	}
}

// unlessAbsent lets a writer be between two files.
func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// join returns the frames before any damage, and the error at the next call.
func (t *tail) join(b []byte) ([]byte, error) {
	// The first frame goes alone, so that the verifier soon knows every process.
	for len(b) == 0 || len(b) < biteSize && t.Latest != 0 {
		longer, end, err := t.frame(b)
		if err != nil && len(b) == 0 {
			return b, err
		} else if err != nil || end == t.At.Offset {
			break
		}
		b, t.size, t.At.Offset = longer, t.size+end-t.At.Offset, end
	}
	if t.At.Mark == 0 && len(b) > 0 {
		t.At.Mark = t.reader.Mark()
	}
	return b, nil
}

func (t *tail) frame(b []byte) (_ []byte, end int64, err error) {
	end, err = t.reader.End(t.At.Offset)
	switch size := end - t.At.Offset - journal.HeaderSize; {
	case err != nil || size < 0:
	case size == 0:
		err = errors.New("it has zeros in place of a frame")
	case size > largestFrame:
		err = fmt.Errorf("a frame claims to have %d bytes", size)
	default:
		b, err = t.reader.Append(b, t.At.Offset, end)
	}
	return b, end, err
}

// atEnd reports whether the newest file is fed to its last byte.
func (t *tail) atEnd() bool {
	info, err := os.Stat(t.Path)
	return err == nil && t.reader != nil && !t.reader.Rotated(t.Path) && info.Size() == t.At.Offset
}

func (t *tail) close() {
	if t.reader != nil {
		t.reader.Close()
		t.reader = nil
	}
}
