package main

import (
	"math/bits"
	"time"
)

// precision is how many leading bits of a duration are kept, which leaves it within 1%.
const precision = 8

// histogram counts durations in a fixed space, so that it adds little to the memory being measured.
type histogram struct {
	counts [64 - precision][1 << precision]uint32
	total  int
}

func (h *histogram) add(d time.Duration) {
	shift := max(0, bits.Len64(uint64(d))-precision)
	h.counts[shift][d>>shift]++
	h.total++
}

// quantile rounds up.
func (h *histogram) quantile(q float64) time.Duration {
	seen := 0
	for shift := range h.counts {
		for leading, count := range &h.counts[shift] {
			if seen += int(count); count > 0 && float64(seen) >= q*float64(h.total) {
				return time.Duration(leading+1) << shift
			}
		}
	}
	return 0
}
