package values

import "testing"

func TestJavaHashOfOneValue(t *testing.T) {
	for _, c := range []struct {
		value any
		want  int32
	}{
		{nil, 0},
		{true, 1231},
		{false, 1237},
		{-5, -5},
		{int64(3)<<32 | 6, 3 ^ 6},
		{int64(-1) << 40, -1 << 8},
		{2.0, 0x40000000},
		{"hi", 31*'h' + 'i'},
		{"𐀁", 31*0xd800 + 0xdc01},
		{"\xff", 0xfffd},
		{[]byte{200}, 31 - 56},
		{[]any{4, nil}, 31 * (31 + 4)},
		{map[string]any{"x": 1, "y": 3}, ('x' ^ 1) + ('y' ^ 3)},
	} {
		if got := JavaHashAt(encode(t, "before", c.value), 1); got != c.want {
			t.Errorf("%#v hashes to %d, want %d", c.value, got, c.want)
		}
	}
}

func TestJavaHashFollowsTheOrderOfFields(t *testing.T) {
	if got, want := JavaHash(encode(t, 2, "passed over", 5), []int{2, 0}), int32(31*(31+5)+2); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}
