package export

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/valyala/fastjson"
)

// jsonDecoder reads one JSON document of any form, and keeps its first fault.
type jsonDecoder struct {
	*reader
	// flattened says that the spans come out of a store that may have lost their types.
	flattened bool
	err       error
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
		d.err = fmt.Errorf("%s should be %s, not %.40s", name, want, v)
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
	if !isAbsent(v) && (v.Type() != fastjson.TypeString || !parseID(v.GetStringBytes(), id)) {
		d.reject(v, name, fmt.Sprintf("%d hex digits", 2*len(id)))
	}
}

// parseID reads hex, with or without leading zeros, or base64, whose padding gives it away.
func parseID(text, id []byte) bool {
	var buffer [32]byte
	digits := buffer[:2*len(id)]
	if len(text) > len(digits) {
		return false
	}
	if len(text) > 0 && text[len(text)-1] == '=' {
		n, err := base64.StdEncoding.Decode(buffer[:], text)
		copy(id, buffer[:])
		return err == nil && n == len(id)
	}
	zeros := len(digits) - len(text)
	for i := range zeros {
		digits[i] = '0'
	}
	copy(digits[zeros:], text)
	_, err := hex.Decode(id, digits)
	return err == nil
}

// numberText returns a number's digits, whether it is bare or quoted.
func numberText(v *fastjson.Value, buffer []byte) []byte {
	if v.Type() == fastjson.TypeString {
		return v.GetStringBytes()
	}
	return v.MarshalTo(buffer)
}

// integer never goes through a float, which would round nanoseconds.
func (d *jsonDecoder) integer(v *fastjson.Value, name string) int64 {
	if isAbsent(v) {
		return 0
	}
	text := numberText(v, d.digits[:0])
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		unsigned, err := strconv.ParseUint(string(text), 10, 64)
		if n = int64(unsigned); err != nil {
			d.reject(v, name, "a 64-bit integer")
		}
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
	n, err := strconv.ParseUint(string(numberText(v, d.digits[:0])), 10, bits)
	if err != nil {
		return 0
	}
	return n
}

func (d *jsonDecoder) endSpan() {
	if d.flattened {
		d.restoreTypes()
	}
	if d.err == nil {
		d.visit(&d.span)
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
