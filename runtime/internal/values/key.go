package values

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"unicode/utf8"
)

const (
	longestKey = 128
	keptOfKey  = 48
)

// AppendKey appends the key made of the values at fields, in a checked payload,
// as text such as
//
//	"user",42
//
// The text is valid UTF-8 and never empty. Two keys have the same text exactly
// when their values are equal and of one type; NaN equals NaN, and 0.0 differs
// from -0.0. A long key keeps its beginning, followed by its SHA-256.
func AppendKey(dst, payload []byte, fields []int) []byte {
	if len(fields) == 0 {
		return append(dst, "()"...)
	}
	start := len(dst)
	for i, field := range fields {
		r := readerAt(payload, field)
		dst = r.appendText(appendComma(dst, i), keySyntax)
	}
	if len(dst)-start <= longestKey {
		return dst
	}
	sum := sha256.Sum256(dst[start:])
	cut := start + keptOfKey
	for !utf8.RuneStart(dst[cut]) {
		cut--
	}
	// No whole key ends like this: outside quotes, it has no "…".
	return hex.AppendEncode(append(dst[:cut], "…sha256:"...), sum[:])
}

// AppendKeyHash appends "#" and a salted hash of the key that [AppendKey] would
// spell out. It has 96 bits, since two keys with one hash would look like one key on two tasks.
func AppendKeyHash(dst, payload []byte, fields []int, salt uint64) []byte {
	high, low := salt, ^salt
	for _, field := range fields {
		r := readerAt(payload, field)
		from := r.at
		r.skip()
		// A value's bytes tell its length, so the zeros after the last are not ambiguous.
		for rest := payload[from:r.at]; len(rest) > 0; rest = rest[min(8, len(rest)):] {
			word := firstWord(rest)
			high, low = stir(high^word, 0x9e3779b97f4a7c15), stir(low^word, 0xc2b2ae3d27d4eb4f)
		}
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(append(dst, '#'), digitsOf(high)), digitsOf(low))
}

// digitPairs has two digits for each 12 bits.
var digitPairs = func() (pairs [1 << 12]uint16) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	for i := range pairs {
		pairs[i] = uint16(digits[i&63]) | uint16(digits[i>>6])<<8
	}
	return pairs
}()

// digitsOf spells the low 48 bits of n.
func digitsOf(n uint64) uint64 {
	const pair = 1<<12 - 1
	return uint64(digitPairs[n&pair]) | uint64(digitPairs[n>>12&pair])<<16 | uint64(digitPairs[n>>24&pair])<<32 | uint64(digitPairs[n>>36&pair])<<48
}

func firstWord(data []byte) (word uint64) {
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data)
	}
	for i, b := range data {
		word |= uint64(b) << (8 * i)
	}
	return word
}

// stir folds the halves of a product twice. A library's hash would take longer
// than spelling out a short key does.
func stir(x, odd uint64) uint64 {
	high, low := bits.Mul64(x, odd)
	high, low = bits.Mul64(high^low, odd)
	return high ^ low
}
