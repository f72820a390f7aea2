package keyed

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// Equal keys must have equal bytes, and an any comes back with the types of a tuple's values. These options cannot fail.
var (
	encoder, _ = cbor.EncOptions{Sort: cbor.SortCoreDeterministic, Time: cbor.TimeRFC3339Nano, TimeTag: cbor.EncTagRequired}.EncMode()
	decoder, _ = cbor.DecOptions{
		IntDec: cbor.IntDecConvertSignedOrBigInt, DefaultMapType: reflect.TypeFor[map[string]any](), UTF8: cbor.UTF8DecodeInvalid,
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, MaxNestedLevels: math.MaxUint16,
	}.DecMode()
)

// Encode refuses a type that would not come back whole.
func Encode(value any) ([]byte, error) {
	if t := reflect.TypeOf(value); t != nil && t.Kind() > reflect.Complex128 && t.Kind() != reflect.String {
		verdict, known := verdicts.Load(t)
		if !known {
			verdict = hiddenField(t, map[reflect.Type]bool{})
			verdicts.Store(t, verdict)
		}
		if verdict != "" {
			return nil, fmt.Errorf("the field %s is not exported, and would be lost; export it, or tag it `cbor:\"-\"`", verdict)
		}
	}
	return encoder.Marshal(value)
}

// verdicts has each type's hiddenField.
var verdicts sync.Map

func hiddenField(t reflect.Type, seen map[reflect.Type]bool) string {
	self := reflect.PointerTo(t)
	if seen[t] || self.Implements(reflect.TypeFor[cbor.Marshaler]()) || self.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) || t.PkgPath() == "math/big" && t.Name() == "Int" {
		return ""
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Map:
		if hidden := hiddenField(t.Key(), seen); hidden != "" {
			return hidden
		}
		return hiddenField(t.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return hiddenField(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			switch {
			case field.Name == "_" || field.Tag.Get("cbor") == "-":
			case !field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct):
				return t.String() + "." + field.Name
			default:
				if hidden := hiddenField(field.Type, seen); hidden != "" {
					return hidden
				}
			}
		}
	}
	return ""
}

// Decode fills what into points to.
func Decode(stored string, into any) error { return decoder.Unmarshal([]byte(stored), into) }

// Spell returns CBOR's notation for people.
func Spell(stored string) string {
	text, _ := cbor.Diagnose([]byte(stored)) // Encode made it
	return text
}

// Visit decodes a table's entries until yield returns false.
func Visit[K, V any](t *Table, yield func(K, V) bool) error {
	for storedKey, storedValue := range t.values {
		var key K
		var value V
		if err := Decode(storedKey, &key); err != nil {
			return err
		}
		if err := Decode(storedValue, &value); err != nil {
			return err
		}
		if !yield(key, value) {
			break
		}
	}
	return nil
}
