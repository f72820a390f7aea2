package runtime

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/stormproof/stormproof/internal/suggest"
)

// Field returns the value of a tuple's field as a T: one of the types of a value,
// or any. An int64 can also be had as an int or a float64. The error names the
// field, its stream and what it holds.
func Field[T any](in *Tuple, name string) (T, error) {
	var typed T
	position := slices.Index(in.Fields(), name)
	if position < 0 {
		return typed, fmt.Errorf("stream %q of %s: %s", in.Stream(), in.Source(), suggest.Unknown("field", name, in.Fields()))
	}
	value := in.Values()[position]
	if typed, ok := value.(T); ok {
		return typed, nil
	}
	n, isInt := value.(int64)
	ok := false
	switch into := any(&typed).(type) {
	case *any: // of a null, which no assertion yields
		ok = true
	case *int:
		*into, ok = int(n), isInt && int64(int(n)) == n
	case *float64:
		*into, ok = float64(n), isInt
	}
	if ok {
		return typed, nil
	}
	held := "null"
	if value != nil {
		held = fmt.Sprintf("%T", value)
	}
	return typed, fmt.Errorf("stream %q of %s: field %q holds %s, not %v", in.Stream(), in.Source(), name, held, reflect.TypeFor[T]())
}
