package values

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// Append appends the payload of values to dst. After an error, which names the
// position and the type of the value at fault, dst is returned as it was.
func Append(dst []byte, values []any) ([]byte, error) {
	out := binary.AppendUvarint(dst, uint64(len(values)))
	for i, value := range values {
		var bad *refusal
		if out, bad = appendValue(out, value, 0); bad != nil {
			if bad.tooDeep {
				return dst, fmt.Errorf("values[%d]: %s nests more than %d deep; does it contain itself?", i, reflect.TypeOf(value), MaxDepth)
			}
			return dst, fmt.Errorf("values[%d]%s: %s", i, bad.path, bad.cause)
		}
	}
	return out, nil
}

// refusal is why a value has no payload. Its path grows on the way back out, so
// that good values do not pay for it.
type refusal struct {
	path, cause string
	tooDeep     bool
}

func (r *refusal) inList(index int) *refusal {
	r.path = "[" + strconv.Itoa(index) + "]" + r.path
	return r
}

func (r *refusal) inMap(key string) *refusal {
	r.path = "[" + strconv.Quote(key) + "]" + r.path
	return r
}

func appendValue(dst []byte, value any, depth int) ([]byte, *refusal) {
	switch v := value.(type) {
	case nil:
		return append(dst, tagNil), nil
	case bool:
		return appendBool(dst, v), nil
	case int64:
		return appendInt(dst, v), nil
	case int:
		return appendInt(dst, int64(v)), nil
	case float64:
		return appendFloat(dst, v), nil
	case string:
		return append(appendHead(dst, tagString, len(v)), v...), nil
	case []byte:
		return append(appendHead(dst, tagBytes, len(v)), v...), nil
	case []any:
		return appendList(dst, v, depth)
	case map[string]any:
		return appendMap(dst, v, depth)
	}
	return appendConverted(dst, reflect.ValueOf(value), depth)
}

func appendHead(dst []byte, tag byte, count int) []byte {
	return binary.AppendUvarint(append(dst, tag), uint64(count))
}

func appendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, tagTrue)
	}
	return append(dst, tagFalse)
}

func appendInt(dst []byte, n int64) []byte {
	return binary.AppendVarint(append(dst, tagInt), n)
}

func appendFloat(dst []byte, f float64) []byte {
	bits := math.Float64bits(f)
	if math.IsNaN(f) {
		bits = nanBits
	}
	return binary.LittleEndian.AppendUint64(append(dst, tagFloat), bits)
}

func appendList(dst []byte, list []any, depth int) (_ []byte, bad *refusal) {
	if depth == MaxDepth {
		return nil, &refusal{tooDeep: true}
	}
	dst = appendHead(dst, tagList, len(list))
	for i, element := range list {
		if dst, bad = appendValue(dst, element, depth+1); bad != nil {
			return nil, bad.inList(i)
		}
	}
	return dst, nil
}

func appendMap(dst []byte, entries map[string]any, depth int) (_ []byte, bad *refusal) {
	if depth == MaxDepth {
		return nil, &refusal{tooDeep: true}
	}
	keys := make([]string, 0, 16) // on the stack, for most maps
	for key := range entries {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	dst = appendHead(dst, tagMap, len(keys))
	for _, key := range keys {
		if dst, bad = appendValue(appendMapKey(dst, key), entries[key], depth+1); bad != nil {
			return nil, bad.inMap(key)
		}
	}
	return dst, nil
}

func appendMapKey(dst []byte, key string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(key))), key...)
}
