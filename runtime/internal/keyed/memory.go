package keyed

import (
	"cmp"
	"maps"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/tracing"
)

// fewestRecent is how many tuples are remembered by their message's id, at the least.
const fewestRecent = 1 << 16

// memory has a memo for each tuple that was applied, until its source has finished its message.
type memory struct {
	sources map[uint64]*source
	// No horizon speaks of an id that another life of a spout may send again. So such tuples are also
	// kept for two generations, each of which outlasts all unfinished messages.
	recent, older generation
	// count is of the memos in sources, and memoSize about that of all in a snapshot.
	count, memoSize int
	legacy
}

type source struct {
	cargo.Horizon
	// inherited is what earlier runs have finished.
	inherited cargo.Horizon
	memos     memos
}

type memos map[place]memo

type memo struct {
	outputs string
	// digest is that of the tuple's values.
	digest uint64
	origin origin
}

// place has a message's offset or its id.
type place struct{ message, path uint64 }

func (m *memory) source(id uint64) *source {
	s := m.sources[id]
	if s == nil {
		s = &source{memos: memos{}}
		m.sources[id] = s
	}
	return s
}

// Recall says what a tuple would do to the state. For one that it has, it returns the outputs, unless those are forgotten.
func (m *memory) Recall(l *cargo.Lineage) (effect tracing.Effect, outputs string) {
	if l == nil {
		return tracing.Applied, ""
	}
	s := m.source(l.Source)
	found, known := s.memos[place{uint64(l.Offset), l.Path}]
	if !known && l.ID != 0 {
		if byID := cmp.Or(m.recent.find(place{l.ID, l.Path}), m.older.find(place{l.ID, l.Path})); byID != nil {
			found, known = *byID, true
		}
	}
	switch {
	case found.origin != own || s.inherited.Finished(l.Offset):
		return tracing.Inherited, found.outputs
	case known:
		return tracing.Repeated, found.outputs
	case s.Finished(l.Offset):
		return tracing.Stale, ""
	}
	return tracing.Applied, ""
}

// Remember notes that a tuple is applied, forgets what its horizon allows, and appends both to a record. l may be nil.
func (s *State) Remember(record []byte, l *cargo.Lineage, digest uint64, outputs string) []byte {
	if l == nil {
		return s.rememberNameless(record)
	}
	start, from, made := len(record), s.source(l.Source), memo{outputs, digest, own}
	if l.Floor > from.Floor {
		s.advance(from, l.Horizon)
		record = appendSource(record, l.Source, from)
	}
	at := place{uint64(l.Offset), l.Path}
	s.remember(from, at, made)
	record = appendMemo(fixed.AppendUint64(append(record, opMemo), l.Source), at, made)
	if l.ID != 0 {
		if len(s.recent.entries) >= max(fewestRecent, s.count) {
			s.age()
			record = append(record, opAge)
		}
		s.rememberByID(place{l.ID, l.Path}, made)
		record = appendMemo(append(record, opRecent), place{l.ID, l.Path}, made)
	}
	s.logged += len(record) - start
	return record
}

func (m *memory) remember(s *source, at place, made memo) {
	if before, known := s.memos[at]; known {
		m.tally(before, -1)
	}
	s.memos[at] = made
	m.tally(made, 1)
}

func (m *memory) tally(one memo, sign int) {
	m.count, m.memoSize = m.count+sign, m.memoSize+sign*(memoSize+len(one.outputs))
	if one.origin == awaited {
		m.awaiting += sign
	}
}

func (m *memory) rememberByID(at place, made memo) {
	m.recent.put(at, made)
	m.memoSize += memoSize + len(made.outputs)
}

func (m *memory) age() {
	for _, old := range m.older.entries {
		m.memoSize -= memoSize + len(old.outputs)
	}
	m.older.empty()
	m.recent, m.older = m.older, m.recent
}

func (m *memory) advance(s *source, to cargo.Horizon) {
	s.Horizon = s.With(to)
	maps.DeleteFunc(s.memos, func(at place, old memo) bool {
		finished := s.Finished(int64(at.message))
		if finished {
			m.tally(old, -1)
		}
		if finished && old.origin == awaited {
			m.flags |= unmatched
		}
		return finished
	})
}
