package link

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/arena"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/tracing"
)

// A frame is a little-endian uint32 length, then that many bytes: a kind and its
// fields. Ids and times take 8 bytes, and other numbers are varints.
//
//	copy     source target stream trace[16] span end edge n×(spout root weight) lineage payload…
//	answers  number-of-the-first, then to the end: kind spout root edges share
//	credit   target count       the oldest count copies for target are accounted for
//	heard    count              so many answers have arrived; also the heartbeat
//	control  message…
//
// A lineage is 0 for none, or else 1 + its holes, and then: source offset id path floor n×hole.
const (
	frameCopy = iota + 1
	frameAnswers
	frameCredit
	frameHeard
	frameControl
)

const (
	maxFrameSize    = cargo.MaxSize + 1024 + binary.MaxVarintLen64*cargo.MostHoles
	answersPerFrame = 2048
)

var le = binary.LittleEndian

func beginFrame(b []byte, kind byte) []byte { return append(b, 0, 0, 0, 0, kind) }

func endFrame(b []byte, start int) []byte {
	le.PutUint32(b[start:], uint32(len(b)-start-4))
	return b
}

func appendInt(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendCopy(b []byte, c *cargo.Copy) []byte {
	start := len(b)
	b = appendInt(appendInt(appendInt(beginFrame(b, frameCopy), c.Source), c.Target), c.Stream)
	b = append(b, c.Emit.Trace[:]...)
	b = le.AppendUint64(le.AppendUint64(le.AppendUint64(b, c.Emit.ID), uint64(c.Emit.End)), c.Edge)
	b = appendInt(b, len(c.Trees))
	for _, tree := range c.Trees {
		b = binary.AppendUvarint(le.AppendUint64(appendInt(b, tree.Spout), tree.Root), tree.Weight)
	}
	return endFrame(append(appendLineage(b, c.Lineage), c.Payload...), start)
}

func appendLineage(b []byte, l *cargo.Lineage) []byte {
	if l == nil {
		return append(b, 0)
	}
	b = binary.AppendUvarint(le.AppendUint64(appendInt(b, 1+len(l.Holes)), l.Source), uint64(l.Offset))
	b = binary.AppendUvarint(le.AppendUint64(binary.AppendUvarint(b, l.ID), l.Path), uint64(l.Floor))
	for _, hole := range l.Holes {
		b = binary.AppendUvarint(b, uint64(hole))
	}
	return b
}

func appendAnswers(b []byte, first uint64, answers []acker.Answer) []byte {
	for chunk := range slices.Chunk(answers, answersPerFrame) {
		start := len(b)
		b = binary.AppendUvarint(beginFrame(b, frameAnswers), first)
		for _, a := range chunk {
			b = appendInt(append(b, byte(a.Kind)), a.Spout)
			b = le.AppendUint64(le.AppendUint64(le.AppendUint64(b, a.Root), a.Edges), a.Share)
		}
		b, first = endFrame(b, start), first+uint64(len(chunk))
	}
	return b
}

func appendCredit(b []byte, target, count int) []byte {
	return endFrame(appendInt(appendInt(beginFrame(b, frameCredit), target), count), len(b))
}

func appendHeard(b []byte, count uint64) []byte {
	return endFrame(binary.AppendUvarint(beginFrame(b, frameHeard), count), len(b))
}

func appendControl(b, message []byte) []byte {
	return endFrame(append(beginFrame(b, frameControl), message...), len(b))
}

// frame is any decoded frame. Only message refers to the bytes it came from.
type frame struct {
	kind          byte
	copy          cargo.Copy
	answers       []acker.Answer
	number        uint64 // of the first answer, or of the answers heard
	target, count int
	message       []byte
}

// storage is where decoded copies keep their trees and payloads.
type storage struct {
	trees    arena.Arena[acker.Tree]
	payloads arena.Arena[byte]
	lineages arena.Arena[cargo.Lineage]
}

var errMalformed = errors.New("malformed frame")

// decode fills f from a frame's bytes after its length.
func (f *frame) decode(body []byte, store *storage) error {
	in := fields{rest: body}
	switch f.kind = in.take(1)[0]; f.kind {
	case frameCopy:
		f.decodeCopy(&in, store)
	case frameAnswers:
		f.number, f.answers = in.varint(), f.answers[:0]
		for len(in.rest) > 0 {
			f.answers = append(f.answers, in.answer())
		}
	case frameCredit:
		f.target, f.count = in.int(), in.int()
	case frameHeard:
		f.number = in.varint()
	case frameControl:
		f.message = in.take(len(in.rest))
	default:
		return fmt.Errorf("%w: unknown kind %d", errMalformed, f.kind)
	}
	if in.broken || len(in.rest) > 0 {
		return fmt.Errorf("%w of kind %d", errMalformed, f.kind)
	}
	return nil
}

// fields reads a frame's fields. Once broken, it yields zeros.
type fields struct {
	rest   []byte
	broken bool
}

func (in *fields) fail() { in.rest, in.broken = nil, true }

func (in *fields) take(n int) []byte {
	if n > len(in.rest) {
		in.fail()
		return make([]byte, n)
	}
	taken := in.rest[:n]
	in.rest = in.rest[n:]
	return taken
}

func (in *fields) fixed() uint64 { return le.Uint64(in.take(8)) }

func (in *fields) varint() uint64 {
	if len(in.rest) > 0 && in.rest[0] < 0x80 {
		value := in.rest[0]
		in.rest = in.rest[1:]
		return uint64(value)
	}
	value, size := binary.Uvarint(in.rest)
	if size <= 0 {
		in.fail()
		return 0
	}
	in.rest = in.rest[size:]
	return value
}

func (in *fields) int() int {
	value := in.varint()
	if value > math.MaxInt32 {
		in.fail()
		return 0
	}
	return int(value)
}

func (f *frame) decodeCopy(in *fields, store *storage) {
	c := &f.copy
	c.Source, c.Target, c.Stream, c.Trees = in.int(), in.int(), in.int(), nil
	c.Emit = tracing.Span{Trace: [16]byte(in.take(16)), ID: in.fixed(), End: int64(in.fixed())}
	c.Edge = in.fixed()
	const smallestTree = 10
	if count := in.int(); count > len(in.rest)/smallestTree {
		in.fail()
	} else if count > 0 {
		c.Trees = store.trees.Take(count, 32)
		for i := range c.Trees {
			c.Trees[i] = acker.Tree{Spout: in.int(), Root: in.fixed(), Weight: in.varint()}
		}
	}
	c.Lineage = in.lineage(store)
	c.Payload = store.payloads.Take(len(in.rest), 512)
	copy(c.Payload, in.take(len(in.rest)))
}

func (in *fields) lineage(store *storage) *cargo.Lineage {
	holes := in.int() - 1
	if holes < 0 {
		return nil
	} else if holes > cargo.MostHoles {
		in.fail()
		return nil
	}
	l := &store.lineages.Take(1, 16)[0]
	l.Source, l.Offset, l.ID, l.Path, l.Floor = in.fixed(), int64(in.varint()), in.varint(), in.fixed(), int64(in.varint())
	for range holes {
		l.Holes = append(l.Holes, int64(in.varint()))
	}
	return l
}

func (in *fields) answer() acker.Answer {
	a := acker.Answer{Kind: acker.Kind(in.take(1)[0]), Spout: in.int(), Root: in.fixed(), Edges: in.fixed(), Share: in.fixed()}
	if a.Kind > acker.Extend {
		in.fail()
	}
	return a
}
