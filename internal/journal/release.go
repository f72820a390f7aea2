package journal

import (
	"errors"
	"io/fs"
)

// Release says how much of a journal a launcher has no more use for. The zero Release is of nothing.
type Release struct {
	// Closed says that the writer has exited, and was reaped if it died.
	Closed bool
	// Shipped is how far an endpoint has the journal, unless NothingToShip.
	Shipped       Position
	NothingToShip bool
}

// Passed reports whether a frame of a later file lies before the position. A reader then
// needs the rotated file no more, and neither does [LastSeq].
func (p Position) Passed(file Stamp) bool {
	return file != 0 && (file < p.After || file == p.After && p.Offset > 0)
}

// AtEnd reports whether no whole frame of a closed journal follows the position.
func (p Position) AtEnd(path string) bool {
	names, err := filesAfter(path, p.After)
	if err != nil {
		return false
	}
	for _, name := range names {
		r, err := Open(name)
		if name == path && errors.Is(err, fs.ErrNotExist) {
			break // the writer died between two files
		} else if err != nil {
			return false
		}
		end, err := r.End(p.Offset)
		if r.Close(); err != nil || end > p.Offset {
			return false
		}
		p.Offset = 0
	}
	return true
}

// Gone reports whether a journal has no file.
func Gone(path string) bool {
	r, err := openAfter(path, 0)
	if err == nil {
		r.Close()
	}
	return errors.Is(err, fs.ErrNotExist)
}
