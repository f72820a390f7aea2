package keyed

import (
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/tracing"
)

// The verifier holds a replay against its first attempt, but cannot if that was in an earlier run.
// So the state does: each tuple that it has of an unfinished message must come again, just as it was.

// origin says which run applied a tuple.
type origin uint8

const (
	own     origin = iota
	awaited        // an earlier one, and it is yet to come again
	met            // an earlier one, and it has
)

type legacy struct {
	flags    uint64
	awaiting int
	// meeting says that this life has met a tuple again.
	meeting bool
}

const (
	// blind: this run has applied a tuple that has no lineage.
	blind = 1 << iota
	// wary: messages that are forgotten may come again, and only their lineage would tell.
	wary
	// unmatched outlasts the run, as the state stays wrong if it is.
	unmatched
)

// Match says how the state stands with what earlier runs left unfinished.
func (l *legacy) Match() tracing.Match {
	switch {
	case l.flags&unmatched != 0:
		return tracing.Unmatched
	case l.awaiting > 0:
		return tracing.Awaiting
	case l.meeting:
		return tracing.Matched
	}
	return ""
}

// Meet takes a tuple that is [tracing.Inherited], and appends to a record if it was awaited.
func (s *State) Meet(record []byte, l *cargo.Lineage, digest uint64) (_ []byte, changed bool) {
	from, at := s.source(l.Source), place{uint64(l.Offset), l.Path}
	found := from.memos[at]
	if found.origin != awaited || found.digest != digest {
		return record, false
	}
	found.origin, s.meeting = met, true
	s.remember(from, at, found)
	s.logged += memoSize + len(found.outputs)
	return appendMemo(fixed.AppendUint64(append(record, opMemo), l.Source), at, found), true
}

func (l *legacy) rememberNameless(record []byte) []byte {
	if l.flags&blind != 0 {
		return record
	}
	if l.flags |= blind; l.flags&wary != 0 {
		l.flags |= unmatched
	}
	return appendFlags(record, l.flags)
}

// Ending is where a run left off.
type Ending struct {
	// Partitions are by their [cargo.Lineage.Source].
	Partitions map[uint64]Progress
	// Unfinished says that some of its work may be done again.
	Unfinished bool
}

// Progress is that of one partition.
type Progress struct {
	Finished cargo.Horizon
	// Committed is the lowest offset at which the next run may resume.
	Committed int64
}

// AddTo tells an ending what this task knows to be finished. A task that forgot a
// message could not miss its tuple, so no other may take that tuple for new.
func (m *memory) AddTo(e Ending) {
	for id, p := range e.Partitions {
		p.Finished = p.Finished.With(m.source(id).Horizon)
		e.Partitions[id] = p
	}
}

// Inherit makes the state that of the next run. asIs ends the doubts that earlier runs had.
func (m *memory) Inherit(e Ending, asIs bool) {
	for id, p := range e.Partitions {
		m.advance(m.source(id), p.Finished)
	}
	wasBlind := m.flags&blind != 0
	if m.flags &= unmatched; asIs {
		m.flags = 0
	}
	for id, s := range m.sources {
		p, placed := e.Partitions[id]
		if !placed { // nothing says which of its messages will come again
			wasBlind = wasBlind || len(s.memos) > 0
			continue
		}
		if s.inherited = s.Horizon; s.Floor > p.Committed {
			m.flags |= wary
		}
		for at, found := range s.memos {
			found.origin = awaited
			m.remember(s, at, found)
		}
	}
	if wasBlind && e.Unfinished {
		m.flags |= unmatched
	}
}
