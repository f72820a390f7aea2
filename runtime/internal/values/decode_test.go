package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"unicode/utf8"
)

var badPayloads = []struct {
	name    string
	payload []byte
	want    error
}{
	{"empty", nil, errCutShort},
	{"huge count", []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f}, errCutShort},
	{"huge list", []byte{1, tagList, 0xff, 0xff, 0xff, 0x7f}, errCutShort},
	{"trailing byte", []byte{1, tagNil, 0}, errTrailing},
	{"unknown tag", []byte{1, 99}, errUnknownTag},
	{"padded varint", []byte{1, tagInt, 0x81, 0}, errNotCanonical},
	{"overflowing varint", append([]byte{1, tagInt}, bytes.Repeat([]byte{0xff}, 11)...), errNotCanonical},
	{"another NaN", []byte{1, tagFloat, 1, 0, 0, 0, 0, 0, 0xf8, 0x7f}, errNotCanonical},
	{"keys out of order", []byte{1, tagMap, 2, 1, 'b', tagNil, 1, 'a', tagNil}, errNotCanonical},
	{"repeated key", []byte{1, tagMap, 2, 1, 'a', tagNil, 1, 'a', tagNil}, errNotCanonical},
	{"too deep", append(bytes.Repeat([]byte{1, tagList}, MaxDepth+1), 0), errTooDeep},
}

func everyType(t testing.TB) []byte {
	return encode(t, nil, true, false, -300, 2.5, "é", []byte{1}, []any{1}, map[string]any{"": 1, "k": "v"}, nested(MaxDepth))
}

func TestBadPayloadsAreRefused(t *testing.T) {
	for _, c := range badPayloads {
		if _, err := Decode(c.payload); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, err, c.want)
		}
	}
}

func TestOnlyAWholePayloadPasses(t *testing.T) {
	payload := everyType(t)
	if count, err := Check(payload); count != 10 || err != nil {
		t.Fatalf("Check = %d, %v", count, err)
	}
	for length := range payload {
		if _, err := Check(payload[:length]); !errors.Is(err, errCutShort) {
			t.Errorf("the first %d bytes: %v", length, err)
		}
	}
}

func TestDecodeCopies(t *testing.T) {
	want := []any{"text", []byte("bytes"), map[string]any{"key": nil}}
	payload := encode(t, want...)
	got, err := Decode(payload)
	clear(payload)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(everyType(f))
	for _, c := range badPayloads {
		f.Add(c.payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		decoded, err := Decode(payload)
		if err != nil {
			return
		}
		if again := encode(t, decoded...); !bytes.Equal(again, payload) {
			t.Errorf("%x is encoded again as %x", payload, again)
		}
		if text := AppendJSON(nil, payload); !json.Valid(text) || !utf8.Valid(text) {
			t.Errorf("not JSON: %q", text)
		}
		for field := range decoded {
			alone := encode(t, decoded[field])
			key := AppendKey(nil, payload, []int{field})
			if !utf8.Valid(key) || !bytes.Equal(key, AppendKey(nil, alone, []int{0})) || JavaHashAt(payload, field) != JavaHashAt(alone, 0) {
				t.Errorf("value %d has the key %q, and another key or hash when alone", field, key)
			}
		}
	})
}
