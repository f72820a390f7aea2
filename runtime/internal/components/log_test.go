package components

import (
	"math"
	"testing"
)

func TestMultiply(t *testing.T) {
	for _, c := range []struct{ value, factor, want any }{
		{int64(7), int64(10), int64(70)},
		{int64(0), int64(-3), int64(0)},
		{int64(7), 0.5, 3.5},
		{1.5, int64(2), 3.0},
		{int64(math.MaxInt64), int64(2), nil},
		{int64(math.MinInt64), int64(-1), nil},
		{int64(-1), int64(math.MinInt64), nil},
		{"7", int64(2), nil},
	} {
		if got, err := multiply(c.value, c.factor); got != c.want || (err != nil) != (c.want == nil) {
			t.Errorf("%#v times %#v is %#v, %v; want %#v", c.value, c.factor, got, err, c.want)
		}
	}
}
