// Package values turns a tuple's values into a payload and reads what the
// runtime needs from one: the values again, a key, its hash, and JSON.
//
// A payload is a count and that many values. A value is a tag byte and then:
//
//	nil, false, true   nothing
//	int64              a zigzag varint
//	float64            8 bytes, little-endian
//	string, []byte     a length and the bytes
//	list               a count and the values
//	map                a count and, for each entry, a length, the key and the value
//
// Counts and lengths are varints. The form is canonical, so equal values have
// equal bytes: varints are as short as they can be, map keys ascend, and there
// is one NaN.
package values

import "encoding/binary"

// MaxDepth is how deep lists and maps may nest. It is what stops a cyclic value.
const MaxDepth = 64

const (
	tagNil byte = iota
	tagFalse
	tagTrue
	tagInt
	tagFloat
	tagString
	tagBytes
	tagList
	tagMap
)

// nanBits is the NaN that Java hashes every NaN as.
const nanBits = 0x7ff8000000000000

// reader walks a payload that has passed Check.
type reader struct {
	payload []byte
	at      int
}

// readerAt returns a reader of the payload's value at index.
func readerAt(payload []byte, index int) reader {
	r := reader{payload: payload}
	r.count()
	for range index {
		r.skip()
	}
	return r
}

func (r *reader) tag() byte {
	r.at++
	return r.payload[r.at-1]
}

func (r *reader) count() int {
	if first := r.payload[r.at]; first < 0x80 {
		r.at++
		return int(first)
	}
	return r.longCount()
}

func (r *reader) longCount() int {
	count, size := binary.Uvarint(r.payload[r.at:])
	r.at += size
	return int(count)
}

func (r *reader) int() int64 {
	n, size := binary.Varint(r.payload[r.at:])
	r.at += size
	return n
}

func (r *reader) floatBits() uint64 {
	r.at += 8
	return binary.LittleEndian.Uint64(r.payload[r.at-8:])
}

func (r *reader) bytes() []byte {
	length := r.count()
	r.at += length
	return r.payload[r.at-length : r.at]
}

func (r *reader) skip() {
	switch r.tag() {
	case tagInt:
		for r.tag() >= 0x80 {
			continue
		}
	case tagFloat:
		r.floatBits()
	case tagString, tagBytes:
		r.bytes()
	case tagList:
		for range r.count() {
			r.skip()
		}
	case tagMap:
		for range r.count() {
			r.bytes()
			r.skip()
		}
	}
}
