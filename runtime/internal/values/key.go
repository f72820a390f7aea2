package values

import (
	"crypto/sha256"
	"encoding/hex"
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
