package keyed

import (
	"cmp"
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
			verdict = lostField(t, map[reflect.Type]bool{})
			verdicts.Store(t, verdict)
		}
		if verdict != "" {
			return nil, fmt.Errorf("the field %s; if it need not be stored, tag it `cbor:\"-\"`", verdict)
		}
	}
	return encoder.Marshal(value)
}

// verdicts has each type's lostField.
var verdicts sync.Map

// lostField names one that encoding would leave out, and says why.
func lostField(t reflect.Type, seen map[reflect.Type]bool) string {
	if seen[t] {
		return ""
	}
	if seen[t] = true; encodesItself(t) {
		return eclipsedField(t)
	}
	switch t.Kind() {
	case reflect.Map:
		return cmp.Or(lostField(t.Key(), seen), lostField(t.Elem(), seen))
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return lostField(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			switch {
			case leftOut(field):
			case !field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct):
				return fmt.Sprintf("%s.%s is not exported, and would be lost", t, field.Name)
			case field.Tag.Get("cbor") == "" && field.Tag.Get("json") == "-":
				return fmt.Sprintf("%s.%s would be lost, as its json tag counts unless it has a cbor tag", t, field.Name)
			default:
				if lost := lostField(field.Type, seen); lost != "" {
					return lost
				}
			}
		}
	}
	return ""
}

func leftOut(field reflect.StructField) bool {
	return field.Name == "_" || field.Tag.Get("cbor") == "-"
}

func encodesItself(t reflect.Type) bool {
	self := reflect.PointerTo(t)
	return self.Implements(reflect.TypeFor[cbor.Marshaler]()) || self.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) || t.PkgPath() == "math/big" && t.Name() == "Int"
}

// eclipsedField is for a struct that may have its encoding from what it embeds, such as a time.Time.
func eclipsedField(t reflect.Type) string {
	if t.Kind() != reflect.Struct {
		return ""
	}
	for embedded := range t.Fields() {
		if !embedded.Anonymous || !encodesItself(embedded.Type) && (embedded.Type.Kind() != reflect.Pointer || !encodesItself(embedded.Type.Elem())) {
			continue
		}
		for field := range t.Fields() {
			if field.Name != embedded.Name && !leftOut(field) {
				return fmt.Sprintf("%s.%s would be lost, unless the embedded %s is given a name", t, field.Name, embedded.Type)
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
