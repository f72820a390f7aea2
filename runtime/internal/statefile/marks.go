package statefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Marks is a folder that notes how far into one partition the state has come, so that
// it goes on from nowhere else. A mark is an empty file, and the highest of a kind counts.
type Marks string

type markKind string

const (
	reached   markKind = "reached-"
	committed markKind = "committed-"
	// inherited is the last that an earlier run committed.
	inherited markKind = "inherited-"
)

// Reach notes an offset that is about to be committed.
func (m Marks) Reach(offset int64) error { return m.note(reached, offset) }

// Pass notes that it was.
func (m Marks) Pass(offset int64) error { return m.note(committed, offset) }

func (m Marks) path(kind markKind, offset int64) string {
	return filepath.Join(string(m), string(kind)+strconv.FormatInt(offset, 10))
}

func (m Marks) list(kind markKind) (offsets []int64, err error) {
	entries, err := os.ReadDir(string(m))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read how far the state has come: %w", err)
	}
	for _, entry := range entries {
		if digits, ofKind := strings.CutPrefix(entry.Name(), string(kind)); ofKind {
			if offset, err := strconv.ParseInt(digits, 10, 64); err == nil {
				offsets = append(offsets, offset)
			}
		}
	}
	return offsets, nil
}

// highest returns -1 if there is none.
func (m Marks) highest(kind markKind) (highest int64, err error) {
	offsets, err := m.list(kind)
	highest = -1
	for _, offset := range offsets {
		highest = max(highest, offset)
	}
	return highest, err
}

// note adds a mark, and removes the lower ones.
func (m Marks) note(kind markKind, offset int64) error {
	err := os.MkdirAll(string(m), 0o700)
	if err == nil {
		err = errors.Join(os.WriteFile(m.path(kind, offset), nil, 0o600), syncFolder(string(m)))
	}
	if err != nil {
		return fmt.Errorf("cannot note how far the state has come: %w", err)
	}
	offsets, err := m.list(kind)
	for _, other := range offsets {
		if other < offset {
			_ = os.Remove(m.path(kind, other)) // it only takes room
		}
	}
	return err
}

// Resume refuses an offset from which the state cannot go on.
func (m Marks) Resume(offset int64) error {
	most, err1 := m.highest(reached)
	least, err2 := m.highest(inherited)
	switch err := errors.Join(err1, err2); {
	case err != nil:
		return err
	case most < 0:
		return m.note(reached, offset)
	case offset > most:
		return fmt.Errorf("it resumes at offset %d, and the keyed state has its records only up to %d; "+
			"go on from the run that read the rest, or set the position back to %d", offset, most, most)
	case offset < least:
		return fmt.Errorf("it resumes at offset %d, and the earlier run's state has its records up to %d; "+
			"set the position to %d, or begin without that state if these are other records", offset, least, least)
	}
	return nil
}

// Inherit takes over an earlier run's marks.
func (m Marks) Inherit(earlier Marks) error {
	for _, copying := range [][2]markKind{{inherited, inherited}, {committed, inherited}, {reached, reached}} {
		offset, err := earlier.highest(copying[0])
		if err == nil && offset >= 0 {
			err = m.note(copying[1], offset)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
