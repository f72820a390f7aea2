package values

import (
	"unicode/utf16"
	"unicode/utf8"
)

// JavaHash returns Storm's hash of the key made of the values at fields, in a
// checked payload. An int that fits 32 bits hashes as Java's Integer, and any
// other as Long.
func JavaHash(payload []byte, fields []int) int32 {
	hash := int32(1)
	for _, field := range fields {
		hash = 31*hash + JavaHashAt(payload, field)
	}
	return hash
}

// JavaHashAt returns Java's hashCode of one value in a checked payload.
func JavaHashAt(payload []byte, field int) int32 {
	r := readerAt(payload, field)
	return r.hash()
}

func (r *reader) hash() (hash int32) {
	switch r.tag() {
	case tagFalse:
		return 1237
	case tagTrue:
		return 1231
	case tagInt:
		n := r.int()
		if n == int64(int32(n)) {
			return int32(n)
		}
		return fold(uint64(n))
	case tagFloat:
		return fold(r.floatBits())
	case tagString:
		return hashString(r.bytes())
	case tagBytes:
		hash = 1
		for _, b := range r.bytes() {
			hash = 31*hash + int32(int8(b))
		}
	case tagList:
		hash = 1
		for range r.count() {
			hash = 31*hash + r.hash()
		}
	case tagMap:
		for range r.count() {
			key := hashString(r.bytes())
			hash += key ^ r.hash()
		}
	}
	return hash
}

func fold(bits uint64) int32 { return int32(bits ^ bits>>32) }

// hashString hashes UTF-16 units, as Java does. A byte that is not UTF-8 counts as U+FFFD.
func hashString(text []byte) (hash int32) {
	for len(text) > 0 {
		char, size := utf8.DecodeRune(text)
		text = text[size:]
		if char > 0xffff {
			var high rune
			high, char = utf16.EncodeRune(char)
			hash = 31*hash + high
		}
		hash = 31*hash + char
	}
	return hash
}
