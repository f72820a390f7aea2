package export

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/valyala/fastjson"
)

// jsonDecoder reads one OTLP JSON document, and keeps its first fault.
type jsonDecoder struct {
	*scratch
	err error
}

func (s *scratch) jsonTraces(document *fastjson.Value) error {
	d := jsonDecoder{scratch: s}
	groups := member(document, "resourceSpans", "resource_spans")
	// An empty batch is {}, and one exporter may write other signals to the same file.
	if groups == nil && document.GetObject().Len() > 0 && member(document, "resourceLogs", "resourceMetrics") == nil {
		return errors.New(`the JSON object has no "resourceSpans"`)
	}
	for _, group := range d.objects(groups, "resourceSpans") {
		d.beginResource()
		d.attributes(group.Get("resource"), &d.resource.Attributes)
		d.endResource()
		for _, scope := range d.objects(member(group, "scopeSpans", "scope_spans"), "scopeSpans") {
			for _, span := range d.objects(scope.Get("spans"), "spans") {
				d.readSpan(span)
			}
		}
	}
	return d.err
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

func (d *jsonDecoder) readSpan(v *fastjson.Value) {
	span := d.beginSpan()
	span.Ref = d.ref(v)
	span.Parent = d.spanID(member(v, "parentSpanId", "parent_span_id"), "parentSpanId")
	span.End = d.integer(member(v, "endTimeUnixNano", "end_time_unix_nano"), "endTimeUnixNano")
	d.attributes(v, &span.Attributes)
	for _, link := range d.objects(v.Get("links"), "links") {
		span.Links = append(span.Links, d.ref(link))
	}
	if d.err == nil {
		d.visit(span)
	}
}

func (d *jsonDecoder) ref(v *fastjson.Value) (ref Ref) {
	d.id(member(v, "traceId", "trace_id"), "traceId", ref.Trace[:])
	ref.ID = d.spanID(member(v, "spanId", "span_id"), "spanId")
	return ref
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

func (d *jsonDecoder) attributes(owner *fastjson.Value, list *[]Attribute) {
	for _, v := range d.objects(owner.Get("attributes"), "attributes") {
		attribute := extend(list)
		attribute.Key = v.GetStringBytes("key")
		d.value(v.Get("value"), &attribute.Value, 0)
	}
}

func (d *jsonDecoder) value(holder *fastjson.Value, value *Value, depth int) {
	if depth >= maxNesting {
		return
	}
	holder.GetObject().Visit(func(kind []byte, v *fastjson.Value) {
		if isAbsent(v) {
			return
		}
		switch string(kind) {
		case "stringValue", "string_value":
			*value = Value{Kind: String, Text: d.text(v, "stringValue")}
		case "intValue", "int_value":
			*value = Value{Kind: Int, Number: d.integer(v, "intValue")}
		case "boolValue", "bool_value":
			if *value = (Value{Kind: Bool}); v.GetBool() {
				value.Number = 1
			}
		case "doubleValue", "double_value":
			// The contract has no doubles, so a bad one need not sink the file.
			number, _ := strconv.ParseFloat(string(numberText(v, d.digits[:0])), 64)
			*value = Value{Kind: Double, Number: int64(math.Float64bits(number))}
		case "bytesValue", "bytes_value":
			data, err := base64.StdEncoding.AppendDecode(nil, d.text(v, "bytesValue"))
			if *value = (Value{Kind: Bytes, Text: data}); err != nil {
				d.reject(v, "bytesValue", "base64")
			}
		case "arrayValue", "array_value":
			elements := d.objects(v.Get("values"), "values")
			*value = Value{Kind: Array, Items: d.takeItems(len(elements))}
			for i, element := range elements {
				d.value(element, &value.Items[i], depth+1)
			}
		case "kvlistValue", "kvlist_value":
			entries := d.objects(v.Get("values"), "values")
			*value = Value{Kind: Map, Items: d.takeItems(2 * len(entries))}
			for i, entry := range entries {
				value.Items[2*i] = Value{Kind: String, Text: entry.GetStringBytes("key")}
				d.value(entry.Get("value"), &value.Items[2*i+1], depth+1)
			}
		}
	})
}

func (d *jsonDecoder) text(v *fastjson.Value, name string) []byte {
	if v.Type() != fastjson.TypeString {
		d.reject(v, name, "a string")
	}
	return v.GetStringBytes()
}
