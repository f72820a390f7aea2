// Package keyed is one task's keyed state in memory: its tables, what it remembers of the
// tuples that it applied, and the records from which both can be built again. It does no I/O,
// and is for one goroutine.
package keyed

import (
	"errors"
	"iter"
	"maps"

	"github.com/cespare/xxhash/v2"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
)

// ErrFenced is the error of a [Store] that a later owner has taken.
var ErrFenced = errors.New("another owner has taken over the task's state")

// Store keeps one task's records, for one life of the task.
type Store interface {
	// Claim fences all earlier owners. It returns nil, and may be asked again, while an owner with a better right is at work.
	Claim() (*Stored, error)
	// Append stores the next revision. A whole record replaces all before it.
	Append(record []byte, whole bool) error
	Close()
}

// Stored is what a new owner goes on from.
type Stored struct {
	*State
	Life, Revision int64
	// Inherited says that the revision is an earlier run's.
	Inherited bool
}

// State takes changes in steps, each of which is kept or undone.
type State struct {
	tables map[string]*Table
	memory
	// Outbox is the last one that was loaded. See [AppendOutbox].
	Outbox string

	digest  uint64
	changes []change
	// size is about that of the tables in a snapshot, and logged that of all records since the last.
	size, logged int
}

// Table maps encoded keys to encoded values, which are never empty.
type Table struct {
	state  *State
	name   string
	salt   uint64
	values map[string]string
}

// change has an empty value for an absent one.
type change struct {
	table              *Table
	key, before, after string
}

// New returns an empty state.
func New() *State {
	return &State{tables: map[string]*Table{}, memory: memory{sources: map[uint64]*source{}}}
}

// Table returns the table of that name, which is empty at first.
func (s *State) Table(name string) *Table {
	t := s.tables[name]
	if t == nil {
		t = &Table{state: s, name: name, salt: xxhash.Sum64String(name), values: map[string]string{}}
		s.tables[name] = t
	}
	return t
}

// Tables visits the tables in no order.
func (s *State) Tables() iter.Seq2[string, *Table] { return maps.All(s.tables) }

// Digest is a hash of all keys and values, whatever the order in which they came.
func (s *State) Digest() uint64 { return s.digest }

// Get returns "" for an absent key.
func (t *Table) Get(key []byte) string { return t.values[string(key)] }

// All visits the keys and values in no order.
func (t *Table) All() iter.Seq2[string, string] { return maps.All(t.values) }

// Put deletes the key if value is empty.
func (t *Table) Put(key, value string) {
	if before := t.set(key, value); before != value {
		t.state.changes = append(t.state.changes, change{t, key, before, value})
	}
}

func (t *Table) set(key, value string) (before string) {
	s, hash := t.state, cargo.Mix(t.salt, xxhash.Sum64String(key))
	if before = t.values[key]; before != "" {
		s.digest -= cargo.Mix(hash, xxhash.Sum64String(before))
		s.size -= entrySize + len(key) + len(before)
	}
	if value == "" {
		delete(t.values, key)
		return before
	}
	t.values[key] = value
	s.digest += cargo.Mix(hash, xxhash.Sum64String(value))
	s.size += entrySize + len(key) + len(value)
	return before
}

// Changed reports whether the step has changed a table.
func (s *State) Changed() bool { return len(s.changes) > 0 }

// Undo ends the step, and takes its changes back.
func (s *State) Undo() {
	for i := len(s.changes) - 1; i >= 0; i-- {
		s.changes[i].table.set(s.changes[i].key, s.changes[i].before)
	}
	s.endStep()
}

// Keep ends the step, and appends its changes to a record.
func (s *State) Keep(record []byte) []byte {
	start := len(record)
	var table *Table
	for _, c := range s.changes {
		if c.table != table {
			table, record = c.table, appendText(append(record, opTable), c.table.name)
		}
		record = appendEntry(record, c.key, c.after)
	}
	s.logged += len(record) - start
	s.endStep()
	return record
}

func (s *State) endStep() {
	clear(s.changes)
	s.changes = s.changes[:0]
}
