package export

import (
	"encoding/binary"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

var errWire = errors.New("it is not valid OTLP protobuf")

// Wire types, to be joined with a field number as in `1<<3 | delimited`.
const (
	varint    = uint64(protowire.VarintType)
	fixed64   = uint64(protowire.Fixed64Type)
	delimited = uint64(protowire.BytesType)
	fixed32   = uint64(protowire.Fixed32Type)
)

// fields steps through a protobuf message.
type fields struct {
	rest []byte
	// tag is the current field's number and wire type. Its value is in data if
	// it is delimited, and else in number.
	tag    uint64
	data   []byte
	number uint64
	broken bool
}

// next moves to the next field, and reports whether there is one.
func (f *fields) next() bool {
	rest := f.rest
	if len(rest) == 0 {
		return false
	}
	// Nearly every field has a one-byte tag, and a length of one byte or two.
	if len(rest) >= 2 && rest[0]&0x87 == byte(delimited) && rest[0] >= 8 {
		from, length := 2, int(rest[1])
		if length >= 0x80 {
			if len(rest) < 3 || rest[2] >= 0x80 {
				return f.nextOfAnySize()
			}
			from, length = 3, length&0x7f|int(rest[2])<<7
		}
		if end := from + length; end <= len(rest) {
			f.tag, f.data, f.rest = uint64(rest[0]), rest[from:end], rest[end:]
			return true
		}
	}
	return f.nextOfAnySize()
}

func (f *fields) nextOfAnySize() bool {
	tag, n := protowire.ConsumeVarint(f.rest)
	if n < 0 || tag < 8 {
		return f.fail()
	}
	rest := f.rest[n:]
	switch tag & 7 {
	case varint:
		f.number, n = protowire.ConsumeVarint(rest)
	case fixed64:
		f.number, n = protowire.ConsumeFixed64(rest)
	case delimited:
		f.data, n = protowire.ConsumeBytes(rest)
	case fixed32:
		var number uint32
		number, n = protowire.ConsumeFixed32(rest)
		f.number = uint64(number)
	default: // a group, which only an unknown field can be
		number, kind := protowire.DecodeTag(tag)
		n = protowire.ConsumeFieldValue(number, kind, rest)
	}
	if n < 0 {
		return f.fail()
	}
	f.tag, f.rest = tag, rest[n:]
	return true
}

// fail marks the message as broken and ends it.
func (f *fields) fail() bool {
	f.rest, f.broken = nil, true
	return false
}

// require fails the message unless a part of it was read well.
func (f *fields) require(ok bool) {
	if !ok {
		f.fail()
	}
}

func (f *fields) traceID() (id [16]byte) {
	f.require(len(f.data) == len(id) || len(f.data) == 0)
	copy(id[:], f.data)
	return id
}

func (f *fields) spanID() uint64 {
	if len(f.data) == 8 {
		return binary.BigEndian.Uint64(f.data)
	}
	f.require(len(f.data) == 0)
	return 0
}

// firstField returns as much as message holds of its first delimited field with this tag.
func firstField(message []byte, tag uint64) []byte {
	for len(message) > 0 {
		found, n := protowire.ConsumeVarint(message)
		if n >= 0 && found&7 != delimited {
			_, _, n = protowire.ConsumeField(message)
			if n >= 0 {
				message = message[n:]
				continue
			}
		}
		if n < 0 {
			return nil
		}
		length, m := protowire.ConsumeVarint(message[n:])
		if m < 0 {
			return nil
		}
		message = message[n+m:]
		end := min(length, uint64(len(message)))
		if found == tag {
			return message[:end]
		}
		message = message[end:]
	}
	return nil
}
