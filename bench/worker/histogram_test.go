package main

import (
	"testing"
	"time"
)

func TestAQuantileIsNeverBelowTheTrueOneAndWithinAPercent(t *testing.T) {
	var h histogram
	for n := range time.Duration(1000) {
		h.add((n + 1) * time.Millisecond)
	}
	for q, want := range map[float64]time.Duration{0.5: 500 * time.Millisecond, 0.99: 990 * time.Millisecond} {
		if got := h.quantile(q); got < want || got > want*101/100 {
			t.Errorf("quantile %v is %v, want %v", q, got, want)
		}
	}
}
