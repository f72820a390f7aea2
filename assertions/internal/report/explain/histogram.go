package explain

import (
	"math/bits"
	"time"
)

// Each doubling has 32 buckets, whose middles are within 1/64 of all that they hold.
const (
	fineBits = 5
	fine     = 1 << fineBits
)

// Histogram sums up durations in a few kilobytes. The zero Histogram is empty.
type Histogram struct {
	Count    int
	Max      time.Duration
	min      time.Duration
	doubling []*[fine]int32
}

// Add counts a duration, which must not be negative.
func (h *Histogram) Add(d time.Duration) {
	if h.Count++; h.Count == 1 {
		h.min = d
	}
	h.min, h.Max = min(h.min, d), max(h.Max, d)
	row := max(0, bits.Len64(uint64(d))-fineBits)
	for len(h.doubling) <= row {
		h.doubling = append(h.doubling, nil)
	}
	if h.doubling[row] == nil {
		h.doubling[row] = new([fine]int32)
	}
	h.doubling[row][d>>max(0, row-1)%fine]++
}

// Percentile returns about the least duration that this percentage does not exceed.
func (h *Histogram) Percentile(percent int) time.Duration {
	rank := (h.Count*percent + 99) / 100
	for row, buckets := range h.doubling {
		if buckets == nil {
			continue
		}
		for i, n := range buckets {
			if rank -= int(n); rank <= 0 {
				return min(max(middle(row, i), h.min), h.Max)
			}
		}
	}
	return h.Max
}

func middle(row, bucket int) time.Duration {
	if row == 0 {
		return time.Duration(bucket)
	}
	width := time.Duration(1) << (row - 1)
	return time.Duration(fine+bucket)*width + width/2
}
