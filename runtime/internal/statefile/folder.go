// Package statefile keeps a task's keyed state in a folder that its owners share. No embedded
// store fits, since each takes a lock that a paused owner would hold for ever.
//
// The folder has a log, and an empty file whose name is the head: which log holds the state, and
// how much of it counts. An owner writes its log, and then renames the head. A successor claims
// the state by renaming the head too. A name is never used again, so of two renames one
// fails, and that owner is fenced. Each owner writes a log of its own.
package statefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stormproof/stormproof/runtime/internal/keyed"
)

// Folder is that of one task.
type Folder string

// head is the commit point.
type head struct {
	life     int64
	rank     uint64
	revision int64
	log      logName
	length   int64
}

// logName says when a log was begun.
type logName struct{ life, revision int64 }

const (
	headFormat = "head-%d-%x-%d-log-%d-%d-%d"
	logFormat  = "log-%d-%d"
)

func (f Folder) headPath(h head) string {
	return filepath.Join(string(f), fmt.Sprintf(headFormat, h.life, h.rank, h.revision, h.log.life, h.log.revision, h.length))
}

func (f Folder) logPath(l logName) string {
	return filepath.Join(string(f), fmt.Sprintf(logFormat, l.life, l.revision))
}

func (f Folder) head() (h head, err error) {
	var heads []head
	for range 10 { // a listing need not be one step, and may see a rename as none or both
		entries, err := os.ReadDir(string(f))
		if err != nil {
			return h, fmt.Errorf("cannot read the state: %w", err)
		}
		heads = heads[:0]
		for _, entry := range entries {
			_, err := fmt.Sscanf(entry.Name(), headFormat, &h.life, &h.rank, &h.revision, &h.log.life, &h.log.revision, &h.length)
			if err == nil && filepath.Base(f.headPath(h)) == entry.Name() {
				heads = append(heads, h)
			}
		}
		if len(heads) == 1 {
			return heads[0], nil
		}
	}
	return h, fmt.Errorf("the state in %s is damaged: it has %d files named head-…, and needs one", f, len(heads))
}

// Create makes the folder with a first state, unless it is there.
func (f Folder) Create(header Header, first *keyed.State) error {
	return createFolder(string(f), func(temporary string) error {
		draft := Folder(temporary)
		data := appendFrame(header.append(nil), keyed.AppendOutbox(first.Snapshot(), []byte(first.Outbox)))
		log, err := createSynced(draft.logPath(logName{}), data)
		if err != nil {
			return err
		}
		return errors.Join(log.Close(), os.WriteFile(draft.headPath(head{length: int64(len(data))}), nil, 0o600))
	})
}

// createFolder fills a draft and renames it, so that one maker wins and no reader sees a part.
func createFolder(path string, fill func(draft string) error) error {
	draft, err := os.MkdirTemp(filepath.Dir(path), ".saving-*")
	if err == nil {
		defer func() { _ = os.RemoveAll(draft) }()
		err = errors.Join(fill(draft), syncFolder(draft))
	}
	if err == nil {
		if err = os.Rename(draft, path); errors.Is(err, fs.ErrExist) {
			return nil
		}
	}
	if err != nil {
		return fmt.Errorf("cannot make the state in %s: %w", path, err)
	}
	return syncFolder(filepath.Dir(path))
}

// Read returns the last revision, and fences nobody.
func (f Folder) Read() (Header, *keyed.State, error) {
	for {
		h, err := f.head()
		if err != nil {
			return Header{}, nil, err
		}
		data, err := f.readLog(h)
		if err == nil {
			return parse(f.logPath(h.log), data)
		}
		if now, _ := f.head(); now.log == h.log { // else its owner has begun another
			return Header{}, nil, err
		}
	}
}

// readLog returns the part that counts.
func (f Folder) readLog(h head) ([]byte, error) {
	data, err := os.ReadFile(f.logPath(h.log))
	if err != nil {
		return nil, fmt.Errorf("cannot read the state: %w", err)
	}
	if h.length < 0 || int64(len(data)) < h.length {
		return nil, fmt.Errorf("the state in %s is damaged: it has %d of its %d bytes", f.logPath(h.log), len(data), h.length)
	}
	return data[:h.length], nil
}

// removeLogsBefore is safe even for an owner that has been fenced since, as the head never goes back.
func (f Folder) removeLogsBefore(present logName) {
	entries, _ := os.ReadDir(string(f)) // they only take room
	for _, entry := range entries {
		var l logName
		_, err := fmt.Sscanf(entry.Name(), logFormat, &l.life, &l.revision)
		if err == nil && (l.life < present.life || l.life == present.life && l.revision < present.revision) {
			_ = os.Remove(f.logPath(l))
		}
	}
}

func createSynced(path string, data []byte) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := writeSynced(file, data); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func writeSynced(file *os.File, data []byte) error {
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Sync()
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
