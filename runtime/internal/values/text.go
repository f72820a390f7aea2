package values

import (
	"encoding/base64"
	"encoding/hex"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// syntax decides how to write what JSON has no words for.
type syntax int

const (
	jsonSyntax  syntax = iota // as the nearest valid JSON
	childSyntax               // the same, but with Storm's bare NaN
	keySyntax                 // so that no two values look alike
)

// AppendJSON appends a checked payload's values as a JSON array. Bytes become a
// base64 string, NaN and the infinities become the strings "NaN", "Infinity" and
// "-Infinity", and a string's bytes that are not UTF-8 become U+FFFD.
func AppendJSON(dst, payload []byte) []byte { return jsonSyntax.appendArray(dst, payload) }

// AppendChildJSON is [AppendJSON], except that NaN has no quotes, as Storm sends it to a child.
func AppendChildJSON(dst, payload []byte) []byte { return childSyntax.appendArray(dst, payload) }

func (s syntax) appendArray(dst, payload []byte) []byte {
	r := reader{payload: payload}
	dst = append(dst, '[')
	for i := range r.count() {
		dst = r.appendText(appendComma(dst, i), s)
	}
	return append(dst, ']')
}

// appendText calls only itself for nested values: mutual recursion would make dst escape.
func (r *reader) appendText(dst []byte, s syntax) []byte {
	switch r.tag() {
	case tagFalse:
		return append(dst, "false"...)
	case tagTrue:
		return append(dst, "true"...)
	case tagInt:
		return strconv.AppendInt(dst, r.int(), 10)
	case tagFloat:
		return s.appendFloat(dst, math.Float64frombits(r.floatBits()))
	case tagString:
		return s.appendString(dst, r.bytes())
	case tagBytes:
		return s.appendBytes(dst, r.bytes())
	case tagList:
		dst = append(dst, '[')
		for i := range r.count() {
			dst = r.appendText(appendComma(dst, i), s)
		}
		return append(dst, ']')
	case tagMap:
		dst = append(dst, '{')
		for i := range r.count() {
			dst = s.appendString(appendComma(dst, i), r.bytes())
			dst = r.appendText(append(dst, ':'), s)
		}
		return append(dst, '}')
	}
	return append(dst, "null"...)
}

func appendComma(dst []byte, position int) []byte {
	if position > 0 {
		return append(dst, ',')
	}
	return dst
}

// appendFloat never writes what could be read as an int.
func (s syntax) appendFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return s.appendWord(dst, "NaN")
	case math.IsInf(f, 1):
		return s.appendWord(dst, "Infinity")
	case math.IsInf(f, -1):
		return s.appendWord(dst, "-Infinity")
	case size >= 1e21 || size != 0 && size < 1e-6:
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(dst, f, 'f', -1, 64), ".0"...)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

func (s syntax) appendWord(dst []byte, word string) []byte {
	if s == keySyntax || s == childSyntax && word == "NaN" {
		return append(dst, word...)
	}
	return append(append(append(dst, '"'), word...), '"')
}

func (s syntax) appendBytes(dst, data []byte) []byte {
	if s == keySyntax {
		return hex.AppendEncode(append(dst, "0x"...), data)
	}
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
}

func (s syntax) appendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for len(text) > 0 {
		if b := text[0]; ' ' <= b && b <= '~' && b != '"' && b != '\\' {
			dst, text = append(dst, b), text[1:]
			continue
		}
		char, size := utf8.DecodeRune(text)
		switch invalid := char == utf8.RuneError && size == 1; {
		case invalid && s == keySyntax:
			dst = hex.AppendEncode(append(dst, `\x`...), text[:1])
		case char == '"' || char == '\\':
			dst = append(dst, '\\', byte(char))
		case char == '\n':
			dst = append(dst, `\n`...)
		case unicode.IsControl(char):
			dst = hex.AppendEncode(append(dst, `\u00`...), []byte{byte(char)})
		default:
			dst = utf8.AppendRune(dst, char)
		}
		text = text[size:]
	}
	return append(dst, '"')
}
