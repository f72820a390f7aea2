package values

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

func encode(t testing.TB, values ...any) []byte {
	t.Helper()
	payload, err := Append(nil, values)
	if err != nil {
		t.Fatal(err)
	}
	return payload
}

// randomValue draws from few, easily confused values, so that equal ones and near misses are common.
func randomValue(r *rand.Rand, depth int) any {
	texts := []string{"", "1", "1.0", "null", "a", `a","a`, `\xff`, "\xff", "\xfe", "\ufffd", "\n", `\n`, "\x1b", "\u0085", "🌩", "0x31"}
	scalars := []any{
		nil, true, false, int64(0), int64(1), int64(-1), int64(math.MinInt64), int64(math.MaxInt64),
		0.0, 1.0, 1e20, 1e21, 1e-7, math.Inf(1), math.Inf(-1), []byte{}, []byte("1"),
		strings.Repeat("é", 100), strings.Repeat("é", 101),
	}
	switch kind := r.IntN(6); {
	case kind == 0 && depth > 0:
		list := make([]any, r.IntN(3))
		for i := range list {
			list[i] = randomValue(r, depth-1)
		}
		return list
	case kind == 1 && depth > 0:
		entries := map[string]any{}
		for range r.IntN(3) {
			entries[texts[r.IntN(len(texts))]] = randomValue(r, depth-1)
		}
		return entries
	case kind == 2:
		return texts[r.IntN(len(texts))]
	}
	return scalars[r.IntN(len(scalars))]
}

func nested(depth int) (value any) {
	for range depth {
		value = []any{value}
	}
	return value
}

func TestRandomValuesComeBackFromOnePayload(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		want := []any{randomValue(r, 3), randomValue(r, 3)}
		payload := encode(t, want...)
		got, err := Decode(payload)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%#v came back as %#v, %v", want, got, err)
		}
		if !bytes.Equal(encode(t, got...), payload) {
			t.Fatalf("%#v has two payloads", want)
		}
	}
}

func TestSimilarTypesAreConverted(t *testing.T) {
	type word string
	type flag bool
	for _, c := range []struct{ given, want any }{
		{7, int64(7)},
		{int8(-7), int64(-7)},
		{uint64(math.MaxInt64), int64(math.MaxInt64)},
		{time.Microsecond, int64(1000)},
		{float32(1.5), 1.5},
		{math.Float64frombits(0xfff8000000000123), math.NaN()},
		{word("w"), "w"},
		{flag(true), true},
		{[]string{"a", "b"}, []any{"a", "b"}},
		{[]int(nil), []any{}},
		{[2]byte{1, 2}, []byte{1, 2}},
		{[][]any{{nil, 1}}, []any{[]any{nil, int64(1)}}},
		{map[word]int{"b": 2, "a": 1}, map[string]any{"a": int64(1), "b": int64(2)}},
	} {
		if !bytes.Equal(encode(t, c.given), encode(t, c.want)) {
			t.Errorf("%#v is not encoded like %#v", c.given, c.want)
		}
	}
}

func TestRefusalsNamePositionAndType(t *testing.T) {
	type ring []ring
	cyclicList, cyclicMap, cyclicRing := []any{nil, nil}, map[string]any{}, ring{nil}
	cyclicList[0], cyclicList[1], cyclicMap["self"], cyclicRing[0] = cyclicList, cyclicList, cyclicMap, cyclicRing
	for want, value := range map[string]any{
		`values[1]: a tuple cannot hold a time.Time`:               time.Time{},
		`values[1]: a tuple cannot hold a map[int]string`:          map[int]string{},
		`values[1][1]["k"]: a tuple cannot hold a *int`:            []any{0, map[string]any{"k": new(int)}},
		`values[1]["k"][0]: uint64 9223372036854775808 does not`:   map[string][]uint64{"k": {1 << 63}},
		`values[1]: []interface {} nests more than 64 deep`:        cyclicList,
		`values[1]: []interface {} nests more than 64`:             nested(MaxDepth + 1),
		`values[1]: map[string]interface {} nests more than 64 de`: cyclicMap,
		`values[1]: values.ring nests more than 64 deep`:           cyclicRing,
	} {
		dst, err := Append([]byte("kept"), []any{"fine", value})
		if err == nil || !strings.HasPrefix(err.Error(), want) || string(dst) != "kept" {
			t.Errorf("got %q, %v; want the error %s…", dst, err, want)
		}
	}
}

func TestHotPathDoesNotAllocate(t *testing.T) {
	buffer, n, word := make([]byte, 0, 256), int64(1000), strings.Repeat("wörd", 10)
	allocations := testing.AllocsPerRun(100, func() {
		n++
		payload, _ := Append(buffer, []any{n, word, float64(n), []any{n}, map[string]any{"b": nil, "a": true}})
		if count, err := Check(payload); count != 5 || err != nil {
			t.Fatalf("Check = %d, %v", count, err)
		}
		var text [256]byte
		JavaHash(payload, []int{4, 1})
		AppendKey(text[:0], payload, []int{1, 1, 1})
		AppendJSON(text[:0], payload)
	})
	if allocations > 0 {
		t.Errorf("%v allocations for a tuple", allocations)
	}
}
