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
	doubling []*[fine]int
}

// Add counts a duration, which must not be negative.
func (h *Histogram) Add(d time.Duration) {
	if h.Count++; h.Count == 1 {
		h.min = d
	}
	h.min, h.Max = min(h.min, d), max(h.Max, d)
	row := max(0, bits.Len64(uint64(d))-fineBits)
	h.row(row)[d>>max(0, row-1)%fine]++
}

func (h *Histogram) row(row int) *[fine]int {
	for len(h.doubling) <= row {
		h.doubling = append(h.doubling, nil)
	}
	if h.doubling[row] == nil {
		h.doubling[row] = new([fine]int)
	}
	return h.doubling[row]
}

// Merge counts the durations of another too.
func (h *Histogram) Merge(other *Histogram) {
	if other.Count == 0 {
		return
	} else if h.Count == 0 {
		h.min = other.min
	}
	h.Count, h.min, h.Max = h.Count+other.Count, min(h.min, other.min), max(h.Max, other.Max)
	for row, buckets := range other.doubling {
		for i := 0; buckets != nil && i < fine; i++ {
			h.row(row)[i] += buckets[i]
		}
	}
}

// Percentile returns about the least duration that this percentage does not exceed.
func (h *Histogram) Percentile(percent int) time.Duration {
	rank := (h.Count*percent + 99) / 100
	for row, buckets := range h.doubling {
		if buckets == nil {
			continue
		}
		for i, n := range buckets {
			if rank -= n; rank <= 0 {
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
