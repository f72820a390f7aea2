package keyed

import (
	"math"
	"strings"
	"testing"
)

func agrees[T comparable](t *testing.T, value T) {
	t.Helper()
	want, _ := Encode(value)
	got, err := Append(nil, value)
	if back, bad := Read[T](string(got)); err != nil || bad != nil || string(got) != string(want) || back != value {
		t.Errorf("%.20v is %.20x and comes back as %.20v, want %.20x: %v, %v", value, got, back, want, err, bad)
	}
}

func TestTheQuickWayGivesTheLibrarysBytes(t *testing.T) {
	for _, edge := range []int64{0, 23, math.MaxUint8, math.MaxUint16, math.MaxUint32, math.MaxInt64 - 1, -2} {
		for _, n := range []int64{edge, edge + 1} {
			agrees(t, n)
			agrees(t, int(n))
			agrees[any](t, n)
			if n >= 0 && n < 1<<20 {
				agrees(t, strings.Repeat("\xff", int(n)))
			}
		}
	}
}
