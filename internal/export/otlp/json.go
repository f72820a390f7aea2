package otlp

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf16"

	"github.com/stormproof/stormproof/internal/export"
)

// jsonSyntax ends everything with a comma, and takes back the last before a closing bracket.
type jsonSyntax struct{}

func key(out []byte, f field) []byte { return append(append(append(out, '"'), f.key...), `":`...) }

func enclose(out []byte, opening, closing byte, inside content) []byte {
	return append(bytes.TrimSuffix(inside(append(out, opening)), []byte(",")), closing)
}

func (jsonSyntax) document(out []byte, fields content) []byte { return enclose(out, '{', '}', fields) }

func (j jsonSyntax) message(out []byte, f field, fields content) []byte {
	return j.element(key(out, f), f, fields)
}

func (jsonSyntax) list(out []byte, f field, elements content) []byte {
	return append(enclose(key(out, f), '[', ']', elements), ',')
}

func (jsonSyntax) element(out []byte, _ field, fields content) []byte {
	return append(enclose(out, '{', '}', fields), ',')
}

func (jsonSyntax) id(out []byte, f field, id []byte) []byte {
	return append(hex.AppendEncode(append(key(out, f), '"'), id), `",`...)
}

func (jsonSyntax) number(out []byte, f field, n uint32) []byte {
	if n == 0 {
		return out
	}
	return append(strconv.AppendUint(key(out, f), uint64(n), 10), ',')
}

func (j jsonSyntax) flags(out []byte, f field, bits uint32) []byte { return j.number(out, f, bits) }

func (jsonSyntax) time(out []byte, f field, nanos int64) []byte {
	return append(strconv.AppendUint(append(key(out, f), '"'), uint64(nanos), 10), `",`...)
}

func (jsonSyntax) scalar(out []byte, f field, v export.Value) []byte {
	out = key(out, f)
	switch v.Kind {
	case export.Bool:
		out = strconv.AppendBool(out, v.Number != 0)
	case export.Int:
		out = append(strconv.AppendInt(append(out, '"'), v.Number, 10), '"')
	case export.Double:
		out = appendDouble(out, math.Float64frombits(uint64(v.Number)))
	case export.Bytes:
		out = append(base64.StdEncoding.AppendEncode(append(out, '"'), v.Text), '"')
	default:
		out = appendString(out, v.Text)
	}
	return append(out, ',')
}

func appendDouble(out []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(out, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(x, -1):
		return append(out, `"-Infinity"`...)
	}
	return strconv.AppendFloat(out, x, 'g', -1, 64)
}

// appendString escapes more than JSON asks for, since the output may go to a terminal.
func appendString(out, text []byte) []byte {
	out = append(out, '"')
	for _, r := range string(text) {
		switch {
		case r == '"', r == '\\':
			out = append(out, '\\', byte(r))
		case r >= ' ' && r <= '~':
			out = append(out, byte(r))
		case unicode.IsGraphic(r):
			out = append(out, string(r)...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
	}
	return append(out, '"')
}
