package keyed

import (
	"encoding/binary"
	"errors"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
)

// A record is a row of operations. Hashes take 8 bytes, other numbers are varints, and a text follows its length.
const (
	opTable  = iota + 1 // name: that of the entries that follow
	opEntry             // key value: an empty value deletes
	opSource            // source inherited finished: each a floor and n×hole
	opMemo              // source offset path origin digest outputs
	opRecent            // id path origin digest outputs
	opAge               // a new generation of those begins
	opOutbox            // text: replaces the one before
	opFlags             // those of legacy
)

const (
	entrySize, memoSize = 3, 31
	// slack spares a small state a snapshot at every few records.
	slack = 1 << 20
)

var (
	fixed        = binary.LittleEndian
	errMalformed = errors.New("a record cannot be read")
)

func appendText[T string | []byte](b []byte, text T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func appendEntry(b []byte, key, value string) []byte {
	return appendText(appendText(append(b, opEntry), key), value)
}

func appendSource(b []byte, id uint64, s *source) []byte {
	return appendHorizon(appendHorizon(fixed.AppendUint64(append(b, opSource), id), s.inherited), s.Horizon)
}

func appendHorizon(b []byte, h cargo.Horizon) []byte {
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(h.Floor)), uint64(len(h.Holes)))
	for _, hole := range h.Holes {
		b = binary.AppendUvarint(b, uint64(hole))
	}
	return b
}

func appendMemo(b []byte, at place, m memo) []byte {
	b = fixed.AppendUint64(binary.AppendUvarint(b, at.message), at.path)
	return appendText(fixed.AppendUint64(append(b, byte(m.origin)), m.digest), m.outputs)
}

func appendFlags(b []byte, flags uint64) []byte {
	return binary.AppendUvarint(append(b, opFlags), flags)
}

// AppendOutbox ends a record with the outputs that no replay would bring back, for whoever restores just this revision.
func AppendOutbox(record, outbox []byte) []byte {
	return appendText(append(record, opOutbox), outbox)
}

// Bloated reports whether the records since the last snapshot are much larger than a new one would be.
func (s *State) Bloated() bool { return s.logged > 2*(s.size+s.memoSize)+slack }

// Snapshot returns a record that builds the whole state, but for its outbox. It is taken between steps.
func (s *State) Snapshot() []byte {
	record := appendFlags(make([]byte, 0, s.size+s.memoSize+1024), s.flags)
	for name, table := range s.tables {
		record = appendText(append(record, opTable), name)
		for key, value := range table.values {
			record = appendEntry(record, key, value)
		}
	}
	for id, from := range s.sources {
		record = appendSource(record, id, from)
		for at, memo := range from.memos {
			record = appendMemo(fixed.AppendUint64(append(record, opMemo), id), at, memo)
		}
	}
	for _, generation := range []generation{s.older, s.recent} {
		record = append(record, opAge)
		for _, e := range generation.entries {
			record = appendMemo(append(record, opRecent), e.place, e.memo)
		}
	}
	s.logged = len(record)
	return record
}

// Load takes the next record, and keeps parts of it.
func (s *State) Load(record string) error {
	s.logged += len(record)
	var table *Table
	in := reader{rest: record}
	for in.rest != "" {
		switch op := in.take(1)[0]; {
		case op == opTable:
			table = s.Table(in.text())
		case op == opEntry && table != nil:
			table.set(in.text(), in.text())
		case op == opSource:
			from := s.source(in.hash())
			from.inherited = in.horizon()
			s.advance(from, in.horizon())
		case op == opMemo:
			s.remember(s.source(in.hash()), place{in.number(), in.hash()}, in.memo())
		case op == opRecent:
			s.rememberByID(place{in.number(), in.hash()}, in.memo())
		case op == opFlags:
			s.flags = in.number()
		case op == opAge:
			s.age()
		case op == opOutbox:
			s.Outbox = in.text()
		default:
			in.fail()
		}
	}
	return in.err
}

// reader yields zeros once it has failed.
type reader struct {
	rest string
	err  error
}

func (in *reader) fail() { in.rest, in.err = "", errMalformed }

func (in *reader) take(n uint64) (taken string) {
	if n > uint64(len(in.rest)) {
		in.fail()
		return "\x00\x00\x00\x00\x00\x00\x00\x00"[:min(n, 8)]
	}
	taken, in.rest = in.rest[:n], in.rest[n:]
	return taken
}

func (in *reader) hash() uint64 { return fixed.Uint64([]byte(in.take(8))) }
func (in *reader) text() string { return in.take(in.number()) }

func (in *reader) number() uint64 {
	value, size := binary.Uvarint([]byte(in.rest[:min(len(in.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		in.fail()
		return 0
	}
	in.rest = in.rest[size:]
	return value
}

func (in *reader) memo() memo {
	return memo{origin: origin(in.take(1)[0]), digest: in.hash(), outputs: in.text()}
}

func (in *reader) horizon() cargo.Horizon {
	h := cargo.Horizon{Floor: int64(in.number())}
	for n := in.number(); n > 0 && in.err == nil; n-- {
		h.Holes = append(h.Holes, int64(in.number()))
	}
	return h
}
