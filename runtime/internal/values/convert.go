package values

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// appendConverted is the slow path, for types that only resemble a tuple's own.
func appendConverted(dst []byte, v reflect.Value, depth int) ([]byte, *refusal) {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return append(dst, tagNil), nil
	case kind == reflect.Interface:
		return appendConverted(dst, v.Elem(), depth)
	case kind == reflect.Bool:
		return appendBool(dst, v.Bool()), nil
	case v.CanInt():
		return appendInt(dst, v.Int()), nil
	case v.CanUint():
		if v.Uint() > math.MaxInt64 {
			return nil, &refusal{cause: fmt.Sprintf("%s %d does not fit an int64", v.Type(), v.Uint())}
		}
		return appendInt(dst, int64(v.Uint())), nil
	case v.CanFloat():
		return appendFloat(dst, v.Float()), nil
	case kind == reflect.String:
		return append(appendHead(dst, tagString, v.Len()), v.String()...), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return appendConvertedList(dst, v, depth)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return appendConvertedMap(dst, v, depth)
	}
	return nil, &refusal{cause: fmt.Sprintf(
		"a tuple cannot hold a %s, only nil, bools, numbers, strings, bytes, lists and string-keyed maps", v.Type())}
}

func appendConvertedList(dst []byte, list reflect.Value, depth int) (_ []byte, bad *refusal) {
	if list.Type().Elem().Kind() == reflect.Uint8 {
		dst = appendHead(dst, tagBytes, list.Len())
		for i := range list.Len() {
			dst = append(dst, byte(list.Index(i).Uint()))
		}
		return dst, nil
	}
	if depth == MaxDepth {
		return nil, &refusal{tooDeep: true}
	}
	dst = appendHead(dst, tagList, list.Len())
	for i := range list.Len() {
		if dst, bad = appendConverted(dst, list.Index(i), depth+1); bad != nil {
			return nil, bad.inList(i)
		}
	}
	return dst, nil
}

func appendConvertedMap(dst []byte, entries reflect.Value, depth int) (_ []byte, bad *refusal) {
	if depth == MaxDepth {
		return nil, &refusal{tooDeep: true}
	}
	keys := entries.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	dst = appendHead(dst, tagMap, len(keys))
	for _, key := range keys {
		if dst, bad = appendConverted(appendMapKey(dst, key.String()), entries.MapIndex(key), depth+1); bad != nil {
			return nil, bad.inMap(key.String())
		}
	}
	return dst, nil
}
