package statefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Marks is a folder that notes how far into one partition the state has come, so that it goes on
// from nowhere else. A mark is an empty file, and the highest of a kind counts. A witness beside
// the folder tells one that is lost from that of a new partition.
type Marks struct {
	// stem is the path of both, but for their endings.
	stem string
	// asIs allows a gap in the state.
	asIs bool
}

const marksEnding, witnessEnding = ".marks", ".marked"

type markKind string

const (
	reached   markKind = "reached-"
	committed markKind = "committed-"
	// inherited is the last that an earlier run committed.
	inherited markKind = "inherited-"
)

// highest has the mark of each kind.
type highest map[markKind]int64

// Reach notes an offset that is about to be committed.
func (m Marks) Reach(offset int64) error { return m.note(reached, offset) }

// Pass notes that it was.
func (m Marks) Pass(offset int64) error { return m.note(committed, offset) }

func (m Marks) folder() string { return m.stem + marksEnding }

func (k markKind) in(folder string, offset int64) string {
	return filepath.Join(folder, string(k)+strconv.FormatInt(offset, 10))
}

func (k markKind) among(entries []fs.DirEntry) (offsets []int64) {
	for _, entry := range entries {
		if digits, ofKind := strings.CutPrefix(entry.Name(), string(k)); ofKind {
			if offset, err := strconv.ParseInt(digits, 10, 64); err == nil {
				offsets = append(offsets, offset)
			}
		}
	}
	return offsets
}

// read returns nil for a partition that is new.
func (m Marks) read() (highest, error) {
	_, unwitnessed := os.Stat(m.stem + witnessEnding) // first, as it is made last
	entries, err := os.ReadDir(m.folder())
	if errors.Is(err, fs.ErrNotExist) && errors.Is(unwitnessed, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read how far the state has come: %w", err)
	}
	found := highest{}
	for _, kind := range []markKind{reached, committed, inherited} {
		offsets := kind.among(entries)
		if len(offsets) == 0 {
			return nil, fmt.Errorf("the state in %s is damaged: it has no file named %s…", m.folder(), kind)
		}
		found[kind] = slices.Max(offsets)
	}
	return found, nil
}

// create makes the folder in one step, unless it is there.
func (m Marks) create(first highest) error {
	err := createFolder(m.folder(), func(draft string) (err error) {
		for kind, offset := range first {
			err = errors.Join(err, os.WriteFile(kind.in(draft, offset), nil, 0o600))
		}
		return err
	})
	if err != nil {
		return err
	}
	return touch(m.stem + witnessEnding)
}

// note adds a mark, and removes the lower ones.
func (m Marks) note(kind markKind, offset int64) error {
	if err := touch(kind.in(m.folder(), offset)); err != nil {
		return err
	}
	entries, _ := os.ReadDir(m.folder()) // they only take room
	for _, other := range kind.among(entries) {
		if other < offset {
			_ = os.Remove(kind.in(m.folder(), other))
		}
	}
	return nil
}

func touch(path string) error {
	if err := cmp.Or(os.WriteFile(path, nil, 0o600), syncFolder(filepath.Dir(path))); err != nil {
		return fmt.Errorf("cannot note how far the state has come: %w", err)
	}
	return nil
}

// Resume refuses an offset from which the state cannot go on. wasCommitted says that somebody has read up to there.
func (m Marks) Resume(offset int64, wasCommitted bool) error {
	marks, err := m.read()
	switch most, least := marks[reached], marks[inherited]; {
	case err != nil:
		return err
	case marks == nil && wasCommitted && offset > 0 && !m.asIs:
		return fmt.Errorf("it resumes at offset %d, and the keyed state has none of the records before that; "+
			"go on from the run that read them with --state-from, or do without them with --state-as-is", offset)
	case marks == nil:
		return m.create(highest{reached: offset, committed: offset, inherited: 0})
	case offset > most && !m.asIs:
		return fmt.Errorf("it resumes at offset %d, and the keyed state has its records only up to %d; "+
			"go on from the run that read the rest, set the position back to %d, or do without them with --state-as-is", offset, most, most)
	case offset < least:
		return fmt.Errorf("it resumes at offset %d, and the earlier run's state has its records up to %d; "+
			"set the position to %d, or begin without that state if these are other records", offset, least, least)
	case offset > marks[committed]:
		return cmp.Or(m.Reach(offset), m.Pass(offset))
	}
	return nil
}
