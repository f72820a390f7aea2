package values

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestKeyAndJSONText(t *testing.T) {
	for _, c := range []struct {
		value     any
		key, json string
	}{
		{nil, `null`, `[null]`},
		{1, `1`, `[1]`},
		{1.0, `1.0`, `[1.0]`},
		{"1", `"1"`, `["1"]`},
		{"", `""`, `[""]`},
		{math.Copysign(0, -1), `-0.0`, `[-0.0]`},
		{1e21, `1e+21`, `[1e+21]`},
		{math.NaN(), `NaN`, `["NaN"]`},
		{math.Inf(-1), `-Infinity`, `["-Infinity"]`},
		{[]byte{1, 255}, `0x01ff`, `["Af8="]`},
		{"é\"\\\n\x1b", `"é\"\\\n\u001b"`, `["é\"\\\n\u001b"]`},
		{"a\xff", `"a\xff"`, "[\"a\ufffd\"]"},
		{map[string]any{"b": []any{true, false}, "a": 0.5}, `{"a":0.5,"b":[true,false]}`, `[{"a":0.5,"b":[true,false]}]`},
	} {
		payload := encode(t, c.value)
		if got := AppendKey([]byte(">"), payload, []int{0}); string(got) != ">"+c.key {
			t.Errorf("the key of %#v is %s, want %s", c.value, got[1:], c.key)
		}
		if got := AppendJSON([]byte(">"), payload); string(got) != ">"+c.json {
			t.Errorf("the JSON of %#v is %s, want %s", c.value, got[1:], c.json)
		}
	}
}

func TestKeyFollowsTheOrderOfFields(t *testing.T) {
	payload := encode(t, 42, map[string]any{"passed": []any{1.5, "over"}}, "user")
	if got := string(AppendKey(nil, payload, []int{2, 0})); got != `"user",42` {
		t.Errorf("got %s", got)
	}
	if len(AppendKey(nil, payload, nil)) == 0 {
		t.Error("the key of no fields is empty")
	}
}

func TestLongKeyIsShortened(t *testing.T) {
	key := string(AppendKey([]byte(">"), encode(t, strings.Repeat("é", 10000)), []int{0}))
	if !strings.HasPrefix(key, `>"`+strings.Repeat("é", 23)+"…sha256:") || len(key) > longestKey {
		t.Errorf("got %s", key)
	}
}

func TestKeysAreEqualExactlyWhenValuesAre(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	payloadOf, keyOf := map[string]string{}, map[string]string{}
	for range 20000 {
		payload := encode(t, randomValue(r, 2), randomValue(r, 1))
		key := string(AppendKey(nil, payload, []int{0, 1}))
		if other, seen := payloadOf[key]; seen && other != string(payload) {
			t.Fatalf("%x and %x share the key %s", other, payload, key)
		}
		if other, seen := keyOf[string(payload)]; seen && other != key {
			t.Fatalf("%x has the keys %s and %s", payload, other, key)
		}
		payloadOf[key], keyOf[string(payload)] = string(payload), key
		if text := AppendJSON(nil, payload); !utf8.ValidString(key) || !utf8.Valid(text) || !json.Valid(text) {
			t.Fatalf("%x has the key %q and the JSON %q", payload, key, text)
		}
	}
}
