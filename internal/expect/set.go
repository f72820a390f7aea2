package expect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/internal/printable"
)

// Set is values as [Canonical] JSON: those listed, or else the ints From to To.
type Set struct {
	Listed   []string
	From, To int64
}

// All yields the values in order, with any repeats.
func (s *Set) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, value := range s.Listed {
			if !yield(value) {
				return
			}
		}
		for n := int64(0); s.Listed == nil && n <= s.To-s.From && yield(strconv.FormatInt(s.From+n, 10)); n++ {
		}
	}
}

func (s *Set) String() string {
	if s.Listed == nil {
		return fmt.Sprintf("%d to %d", s.From, s.To)
	}
	return printable.Clip(strings.Join(s.Listed, ", "), 80)
}

// Canonical returns JSON that is equal for equal values, however they were
// spaced, escaped or ordered. 1 and 1.0 are equal. It returns "" for other text.
func Canonical(text []byte) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&value) != nil {
		return ""
	}
	var canonical strings.Builder
	encoder := json.NewEncoder(&canonical)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(plainNumbers(value)) // it came from JSON
	return strings.TrimSuffix(canonical.String(), "\n")
}

func plainNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		if f, err := v.Float64(); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<63 {
			return int64(f)
		} else if err == nil {
			return f
		}
	case []any:
		for i := range v {
			v[i] = plainNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = plainNumbers(v[key])
		}
	}
	return value
}
