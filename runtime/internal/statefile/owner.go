package statefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/keyed"
)

// quietTime is how long an owner of higher rank must have stored nothing to be taken for gone. Safety does not rest on it.
const quietTime = 2 * time.Second

// Owner is a [keyed.Store] in a folder.
type Owner struct {
	Folder Folder
	// Rank is that of the assignment under which the task runs now. If both sides of a partition want the state, the higher keeps it.
	Rank func() uint64

	// head is the owner's own, or before its claim the one that it has seen since a time.
	head   head
	since  time.Time
	header Header
	log    *os.File
	frame  []byte
	// presence has a shared lock, which only spares a successor the quietTime once this owner is gone.
	presence *os.File
}

// Claim implements [keyed.Store].
func (o *Owner) Claim() (*keyed.Stored, error) {
	for {
		found, err := o.Folder.head()
		if err != nil {
			return nil, err
		}
		if found != o.head {
			o.head, o.since = found, time.Now()
		}
		claim := found
		if claim.life, claim.rank = found.life+1, o.Rank(); claim.rank < found.rank && time.Since(o.since) < quietTime && !o.isAlone() {
			return nil, nil
		}
		o.lock(syscall.LOCK_SH)
		if stored, err := o.takeOver(claim); !errors.Is(err, keyed.ErrFenced) {
			return stored, err
		}
	}
}

// isAlone reports whether no other owner is known to be alive, as after a restart of all workers, whose ranks begin again.
func (o *Owner) isAlone() bool { return o.lock(syscall.LOCK_EX) }

func (o *Owner) lock(how int) (held bool) {
	if o.presence == nil {
		o.presence, _ = os.OpenFile(filepath.Join(string(o.Folder), "present"), os.O_RDWR|os.O_CREATE, 0o600) // without it, time decides
	}
	return o.presence != nil && syscall.Flock(int(o.presence.Fd()), how|syscall.LOCK_NB) == nil
}

func (o *Owner) takeOver(claim head) (*keyed.Stored, error) {
	if err := o.move(claim); err != nil {
		return nil, err
	}
	data, err := o.Folder.readLog(claim)
	if err != nil {
		if _, gone := os.Stat(o.Folder.headPath(claim)); errors.Is(gone, fs.ErrNotExist) {
			return nil, keyed.ErrFenced // by an owner that has removed the log
		}
		return nil, err
	}
	stored := &keyed.Stored{Life: claim.life, Revision: claim.revision}
	if o.header, stored.State, err = parse(o.Folder.logPath(claim.log), data); err != nil {
		return nil, err
	}
	stored.Inherited = o.header.Inherited && claim.revision == 0
	return stored, o.beginLog(claim, data)
}

// Append implements [keyed.Store].
func (o *Owner) Append(record []byte, whole bool) error {
	next := o.head
	if next.revision++; whole {
		return o.beginLog(next, appendFrame(o.header.append(nil), record))
	}
	o.frame = appendFrame(o.frame[:0], record)
	if err := writeSynced(o.log, o.frame); err != nil {
		return o.explain(err)
	}
	next.length += int64(len(o.frame))
	return o.move(next)
}

func (o *Owner) beginLog(next head, data []byte) (err error) {
	o.closeLog()
	next.log, next.length = logName{next.life, next.revision}, int64(len(data))
	if o.log, err = createSynced(o.Folder.logPath(next.log), data); err != nil {
		return o.explain(err)
	}
	if err := o.move(next); err != nil {
		return err
	}
	o.Folder.removeLogsBefore(next.log)
	return nil
}

func (o *Owner) move(next head) error {
	err := os.Rename(o.Folder.headPath(o.head), o.Folder.headPath(next))
	if errors.Is(err, fs.ErrNotExist) {
		return keyed.ErrFenced
	} else if err == nil {
		o.head, err = next, syncFolder(string(o.Folder))
	}
	return o.explain(err)
}

// explain knows that a shared file system may refuse a write to a log that a successor has removed.
func (o *Owner) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, gone := os.Stat(o.Folder.headPath(o.head)); errors.Is(gone, fs.ErrNotExist) {
		return keyed.ErrFenced
	}
	return fmt.Errorf("cannot store the state in %s: %w", o.Folder, err)
}

// Close implements [keyed.Store].
func (o *Owner) Close() {
	if o.closeLog(); o.presence != nil {
		_ = o.presence.Close() // it is empty
		o.presence = nil
	}
}

func (o *Owner) closeLog() {
	if o.log != nil {
		_ = o.log.Close() // all that counts is synced
		o.log = nil
	}
}
