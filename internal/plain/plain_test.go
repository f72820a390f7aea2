package plain

import "testing"

func TestWording(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Count(1, "copy"), "1 copy"},
		{Count(0, "key"), "0 keys"},
		{Count(999, "process"), "999 processes"},
		{Count(1234567, "copy"), "1,234,567 copies"},
		{List([]int{}), ""},
		{List([]int{1}), "1"},
		{List([]int{1, 2, 3}), "1, 2 and 3"},
		{List([]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}), "1, 2, 3, 4, 5, 6, 7, 8 and 2 more"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
