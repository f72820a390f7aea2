package tracing

import (
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// readable makes s valid UTF-8, as protobuf demands. It does so in the way of
// encoding/json, so that a name in a span matches that name in tuple.topology.
func readable(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

// distinct makes s valid UTF-8 and never gives two strings the same result. Each
// invalid byte becomes U+FFFD and two hex digits, and so do the bytes of U+FFFD.
func distinct(s string) string {
	var all uint64
	rest := unsafe.Slice(unsafe.StringData(s), len(s))
	for ; len(rest) >= 8; rest = rest[8:] {
		all |= binary.LittleEndian.Uint64(rest)
	}
	for _, b := range rest {
		all |= uint64(b)
	}
	if isASCII := all&0x8080808080808080 == 0; isASCII {
		return s
	}
	return escape(s)
}

func escape(s string) string {
	if !strings.ContainsRune(s, utf8.RuneError) {
		return s
	}
	var escaped strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		escaped.WriteRune(r)
		if r == utf8.RuneError {
			size = 1
			escaped.WriteString(hex.EncodeToString([]byte{s[0]}))
		}
		s = s[size:]
	}
	return escaped.String()
}

// borrow views b as a string, for no longer than the call that was given b.
func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
