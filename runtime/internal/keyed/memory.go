package keyed

import (
	"maps"
	"slices"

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
	recent, older memos
	// count is of the memos in sources, and memoSize about that of all in a snapshot.
	count, memoSize int
}

type source struct {
	cargo.Horizon
	// inherited is the offset below which an earlier run applied all that is known.
	inherited int64
	memos     memos
}

type memos map[place]string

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

func (s *source) finished(offset int64) bool {
	if offset >= s.Floor {
		return false
	}
	_, givenUp := slices.BinarySearch(s.Holes, offset)
	return !givenUp
}

// Recall says what a tuple would do to the state. For one that it has, it returns the memo, unless that is forgotten.
func (m *memory) Recall(l *cargo.Lineage) (effect tracing.Effect, memo string) {
	if l == nil {
		return tracing.Applied, ""
	}
	s := m.source(l.Source)
	memo, known := s.memos[place{uint64(l.Offset), l.Path}]
	if !known && l.ID != 0 {
		if memo, known = m.recent[place{l.ID, l.Path}]; !known {
			memo, known = m.older[place{l.ID, l.Path}]
		}
	}
	switch {
	case !known && !s.finished(l.Offset):
		return tracing.Applied, ""
	case l.Offset < s.inherited:
		return tracing.Inherited, memo
	case known:
		return tracing.Repeated, memo
	}
	return tracing.Stale, ""
}

// Remember notes that a tuple is applied, forgets what its horizon allows, and appends both to a record.
func (s *State) Remember(record []byte, l *cargo.Lineage, memo string) []byte {
	start, from := len(record), s.source(l.Source)
	if l.Floor > from.Floor {
		s.advance(from, l.Horizon)
		record = appendSource(record, l.Source, from)
	}
	at := place{uint64(l.Offset), l.Path}
	s.remember(from, at, memo)
	record = appendMemo(fixed.AppendUint64(append(record, opMemo), l.Source), at, memo)
	if l.ID != 0 {
		if len(s.recent) >= max(fewestRecent, s.count) {
			s.age()
			record = append(record, opAge)
		}
		s.rememberByID(place{l.ID, l.Path}, memo)
		record = appendMemo(append(record, opRecent), place{l.ID, l.Path}, memo)
	}
	s.logged += len(record) - start
	return record
}

func (m *memory) remember(s *source, at place, memo string) {
	s.memos[at] = memo
	m.count, m.memoSize = m.count+1, m.memoSize+memoSize+len(memo)
}

func (m *memory) rememberByID(at place, memo string) {
	m.recent[at] = memo
	m.memoSize += memoSize + len(memo)
}

func (m *memory) age() {
	for _, memo := range m.older {
		m.memoSize -= memoSize + len(memo)
	}
	m.recent, m.older = memos{}, m.recent
}

func (m *memory) advance(s *source, to cargo.Horizon) {
	to.Holes = slices.DeleteFunc(slices.Clone(to.Holes), s.finished) // another life of the spout saw them through
	s.Horizon = to
	maps.DeleteFunc(s.memos, func(at place, memo string) bool {
		finished := s.finished(int64(at.message))
		if finished {
			m.count, m.memoSize = m.count-1, m.memoSize-memoSize-len(memo)
		}
		return finished
	})
}

// Inherit marks all that is remembered as an earlier run's work.
func (m *memory) Inherit() {
	for _, s := range m.sources {
		s.inherited = max(s.inherited, s.Floor)
		for at := range s.memos {
			s.inherited = max(s.inherited, int64(at.message)+1)
		}
	}
}
