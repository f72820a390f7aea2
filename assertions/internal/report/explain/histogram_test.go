package explain

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestPercentilesAreWithinTwoPercent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		var h Histogram
		all := make([]time.Duration, 1+random.IntN(400))
		for i := range all {
			all[i] = time.Duration(random.Int64N(math.MaxInt64) >> (round % 63) >> random.IntN(8))
			h.Add(all[i])
		}
		slices.Sort(all)
		if h.Count != len(all) || h.Max != all[len(all)-1] {
			t.Fatalf("got %d up to %v, want %d up to %v", h.Count, h.Max, len(all), all[len(all)-1])
		}
		for _, percent := range []int{50, 99} {
			want := all[int(math.Ceil(float64(len(all)*percent)/100))-1]
			if got := h.Percentile(percent); (got - want).Abs() > want/50 {
				t.Fatalf("p%d is %v, want %v", percent, got, want)
			}
		}
	}
}
