package export

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"regexp"
	"strconv"

	"github.com/valyala/fastjson"
)

// jsonDecoder reads one JSON document of any form, and keeps its first fault.
type jsonDecoder struct {
	*reader
	// flattened says that the spans come out of a store that may have lost their types.
	flattened bool
	// wrong is the value that err is about.
	err   error
	wrong []byte
	// base64IDs is set while a span's trace id shows that its ids are not hex.
	base64IDs bool
}

// member returns an object's member by either of two names.
func member(object *fastjson.Value, name, otherName string) *fastjson.Value {
	if v := object.Get(name); v != nil {
		return v
	}
	return object.Get(otherName)
}

func isAbsent(v *fastjson.Value) bool {
	return v == nil || v.Type() == fastjson.TypeNull
}

func (d *jsonDecoder) reject(v *fastjson.Value, name, want string) {
	if d.err == nil {
		if d.err = fmt.Errorf("%s should be %s, not %.40s", name, want, v); v != nil {
			d.wrong = v.MarshalTo(nil)
		}
	}
}

func (d *jsonDecoder) objects(v *fastjson.Value, name string) []*fastjson.Value {
	if isAbsent(v) {
		return nil
	}
	if v.Type() != fastjson.TypeArray {
		d.reject(v, name, "an array")
	}
	elements := v.GetArray()
	for _, element := range elements {
		if element.Type() != fastjson.TypeObject {
			d.reject(element, "each of "+name, "an object")
		}
	}
	return elements
}

func (d *jsonDecoder) spanID(v *fastjson.Value, name string) uint64 {
	var id [8]byte
	d.id(v, name, id[:])
	return binary.BigEndian.Uint64(id[:])
}

func (d *jsonDecoder) id(v *fastjson.Value, name string, id []byte) {
	text := v.GetStringBytes()
	if len(id) == 16 {
		d.base64IDs = len(text) == base64.RawStdEncoding.EncodedLen(16) && !parseHexID(text, id)
	}
	if !isAbsent(v) && (v.Type() != fastjson.TypeString || (!d.base64IDs || !parseBase64ID(text, id)) && !parseID(text, id)) {
		d.reject(v, name, fmt.Sprintf("%d hex digits", 2*len(id)))
	}
}

// parseID reads hex, with or without leading zeros, or else base64.
func parseID(text, id []byte) bool { return parseHexID(text, id) || parseBase64ID(text, id) }

func parseHexID(text, id []byte) bool {
	var buffer [32]byte
	digits := buffer[:2*len(id)]
	if len(text) > len(digits) {
		return false
	}
	zeros := len(digits) - len(text)
	for i := range zeros {
		digits[i] = '0'
	}
	copy(digits[zeros:], text)
	_, err := hex.Decode(id, digits)
	return err == nil
}

func parseBase64ID(text, id []byte) bool {
	decoded, err := decodeBase64(text)
	copy(id, decoded)
	return err == nil && len(decoded) == len(id)
}

// decodeBase64 takes either alphabet, padded or not, as proto3's JSON asks.
func decodeBase64(text []byte) ([]byte, error) {
	encoding := base64.RawStdEncoding
	if bytes.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	return encoding.AppendDecode(nil, bytes.TrimRight(text, "="))
}

// parseInteger reads any spelling of a whole number of 64 bits, signed or not. It
// never goes through a float, which would round nanoseconds.
func parseInteger(text []byte) (_ int64, ok bool) {
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return n, true
	}
	// The pattern keeps an exponent from asking for a huge number.
	number, ok := new(big.Rat), decimal.Match(text)
	if ok {
		_, ok = number.SetString(string(text))
	}
	if whole := number.Num(); ok && number.IsInt() && whole.IsUint64() {
		return int64(whole.Uint64()), true
	}
	return number.Num().Int64(), ok && number.IsInt() && number.Num().IsInt64()
}

var decimal = regexp.MustCompile(`^-?\d{1,64}(\.\d{1,64})?([eE][+-]?0*\d{1,2})?$`)

// numberText returns a number's digits, whether it is bare or quoted.
func numberText(v *fastjson.Value, buffer []byte) []byte {
	if v.Type() == fastjson.TypeString {
		return v.GetStringBytes()
	}
	return v.MarshalTo(buffer)
}

func (d *jsonDecoder) integer(v *fastjson.Value, name string) int64 {
	if isAbsent(v) {
		return 0
	}
	n, ok := parseInteger(numberText(v, d.digits[:0]))
	if !ok {
		d.reject(v, name, "a 64-bit integer")
	}
	return n
}

func (d *jsonDecoder) text(v *fastjson.Value, name string) []byte {
	if v.Type() != fastjson.TypeString {
		d.reject(v, name, "a string")
	}
	return v.GetStringBytes()
}

// count reads a number that no verdict rests on, so a bad one is 0 and need not sink the file.
func (d *jsonDecoder) count(v *fastjson.Value, bits int) uint64 {
	if isAbsent(v) {
		return 0
	}
	text := numberText(v, d.digits[:0])
	if n, ok := parseInteger(text); ok && text[0] != '-' && uint64(n)>>bits == 0 {
		return uint64(n)
	}
	return 0
}

func (d *jsonDecoder) endSpan() {
	if d.flattened {
		d.restoreTypes()
	}
	if d.err == nil {
		d.deliver(&d.span)
	}
}

func parseSpanID(text []byte) (uint64, bool) {
	var id [8]byte
	ok := parseID(text, id[:])
	return binary.BigEndian.Uint64(id[:]), ok
}

// ParseTraceID reads a trace id in any spelling that an export may use.
func ParseTraceID(text string) (id [16]byte, ok bool) {
	ok = text != "" && parseID([]byte(text), id[:])
	return id, ok
}
