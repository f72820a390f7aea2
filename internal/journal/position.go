package journal

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
)

// Position is a place in a journal that stays valid while its files rotate. The
// zero Position is the beginning.
type Position struct {
	// After names the file by the one before it, since its own name is yet to come.
	After  Stamp
	Offset int64
	// Mark is the file's [Reader.Mark], or 0 if that is not known.
	Mark uint32
}

// Resume opens the file that a position is in. If that file was removed, it opens
// the next, and returns the position of its beginning.
func Resume(path string, at Position) (*Reader, Position, error) {
	r, err := openAfter(path, at.After)
	if err == nil && at.Mark != 0 && at.Mark != r.Mark() {
		at = Position{After: at.After}
	}
	return r, at, err
}

// Mark is a checksum of the first frame, which tells a file from the journal's
// others. It is 0 if there is no such frame to read.
func (r *Reader) Mark() uint32 {
	end, _ := r.End(0) // it is 0 on an error
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, io.NewSectionReader(r.file, 0, end)); err != nil {
		return 0
	}
	return sum.Sum32()
}

// Rotated reports whether the file is no longer the one at path. From then on it does not grow.
func (r *Reader) Rotated(path string) bool {
	same, err := r.isAt(path)
	return !same && (err == nil || errors.Is(err, fs.ErrNotExist))
}

// Next opens the file that follows a rotated one, in which at lies. The error is
// [fs.ErrNotExist] if the writer is between two files, or died there.
func (r *Reader) Next(path string, at Position) (*Reader, Position, error) {
	stamps, err := rotatedAfter(path, at.After)
	if err != nil {
		return nil, at, err
	}
	next := Position{After: at.After}
	if len(stamps) > 0 {
		// If this file was removed, the first of those is already the next.
		if same, err := r.isAt(rotatedName(path, stamps[0])); same {
			next.After = stamps[0]
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, at, err
		}
	}
	return Resume(path, next)
}

func (r *Reader) isAt(path string) (bool, error) {
	open, err := r.file.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(open, named), err
}

// openAfter opens the file that follows a stamp. It lists the folder until two
// listings agree, since one may miss a file that is rotated meanwhile.
func openAfter(path string, after Stamp) (*Reader, error) {
	for {
		before, err := filesAfter(path, after)
		if err != nil {
			return nil, err
		}
		r, openErr := Open(before[0])
		since, err := filesAfter(path, after)
		if err == nil && since[0] == before[0] {
			return r, openErr
		}
		if openErr == nil {
			r.Close()
		}
		if err != nil {
			return nil, err
		}
	}
}
