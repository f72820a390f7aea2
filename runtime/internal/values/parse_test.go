package values

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// numbered gives the numbers of encoding/json's reading their types, and clears fits if one has none.
func numbered(value any, fits *bool) any {
	var err error
	switch v := value.(type) {
	case json.Number:
		if strings.ContainsAny(v.String(), ".eE") {
			value, err = v.Float64()
		} else {
			value, err = v.Int64()
		}
		*fits = *fits && err == nil
	case []any:
		for i := range v {
			v[i] = numbered(v[i], fits)
		}
	case map[string]any:
		for key := range v {
			v[key] = numbered(v[key], fits)
		}
	}
	return value
}

func FuzzParseJSONAgreesWithTheLibrary(f *testing.F) {
	for _, seed := range []string{
		`[]`, ` [ 1 , -0, 2.5e3, true, false, null, "", [ ], { } ] `, `[{"a:,]": {"\"": ["\\", "}"]}, "b": 1, "b": 2}]`,
		"[\"\\ud83c\\udf29 \\ud800 \xff\"]", `[9223372036854775808]`, `[1e999]`, `{"a": 1}`, `"[1]"`, `null`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if !json.Valid(text) || bytes.Contains(text, []byte(StrictNaN)) || len(text) > 2*MaxDepth {
			return
		}
		var want []any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		good := decoder.Decode(&want) == nil && want != nil
		numbered(want, &good)
		// A wrong number under a repeated key is refused, where the library never sees it.
		if got, err := ParseJSON(text); err == nil && (!good || !reflect.DeepEqual(got, want)) || err != nil && good && !bytes.Contains(text, []byte(":")) {
			t.Errorf("got %#v and %v, want %#v", got, err, want)
		}
	})
}

func TestParseJSONNestsAsDeepAsATuple(t *testing.T) {
	for depth, fits := range map[int]bool{MaxDepth: true, MaxDepth + 1: false} {
		if _, err := ParseJSON([]byte(strings.Repeat("[", depth+1) + strings.Repeat("]", depth+1))); (err == nil) != fits {
			t.Errorf("at a depth of %d: %v", depth, err)
		}
	}
}
