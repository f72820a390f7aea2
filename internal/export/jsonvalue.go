package export

import (
	"math"
	"strconv"

	"github.com/valyala/fastjson"
)

// scalar reads a value that its form declares to be of this kind.
func (d *jsonDecoder) scalar(kind Kind, v *fastjson.Value) Value {
	if isAbsent(v) {
		return Value{}
	}
	value := Value{Kind: kind}
	switch kind {
	case Int:
		value.Number = d.integer(v, "an int's value")
	case Bool:
		if v.GetBool() || string(v.GetStringBytes()) == "true" {
			value.Number = 1
		}
	case Double:
		// The contract has no doubles, so a bad one need not sink the file.
		number, _ := strconv.ParseFloat(string(numberText(v, d.digits[:0])), 64)
		value.Number = int64(math.Float64bits(number))
	case Bytes:
		var err error
		if value.Text, err = decodeBase64(d.text(v, "a value of bytes")); err != nil {
			d.reject(v, "a value of bytes", "base64")
		}
	case String:
		value.Text = d.text(v, "a string's value")
	}
	return value
}

// untyped reads a value as what its JSON is.
func (d *jsonDecoder) untyped(v *fastjson.Value, depth int) Value {
	if v == nil || depth >= maxNesting {
		return Value{}
	}
	switch v.Type() {
	case fastjson.TypeString:
		return d.scalar(String, v)
	case fastjson.TypeTrue, fastjson.TypeFalse:
		return d.scalar(Bool, v)
	case fastjson.TypeNumber:
		if n, err := v.Int64(); err == nil {
			return Value{Kind: Int, Number: n}
		}
		return d.scalar(Double, v)
	case fastjson.TypeArray:
		items := d.takeItems(len(v.GetArray()))
		for i, element := range v.GetArray() {
			items[i] = d.untyped(element, depth+1)
		}
		return Value{Kind: Array, Items: items}
	case fastjson.TypeObject:
		items := d.takeItems(2 * v.GetObject().Len())[:0]
		v.GetObject().Visit(func(key []byte, entry *fastjson.Value) {
			items = append(items, Value{Kind: String, Text: key}, d.untyped(entry, depth+1))
		})
		return Value{Kind: Map, Items: items}
	}
	return Value{}
}
