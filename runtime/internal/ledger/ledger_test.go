package ledger

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLedgerAgreesWithAListAndStaysSmall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var l Ledger[int64]
	var open []int64
	for step, number := 0, int64(0); step < 100_000; step++ {
		number += 1 + random.Int64N(2)
		l.Open(number, -number)
		open = append(open, number)
		// From some point on, the oldest is never closed.
		if spared := min(step/1000, 1); len(open) > 20 {
			i := spared + random.IntN(len(open)-spared)
			closed := open[i]
			l.Close(closed)
			l.Close(closed)
			if open = slices.Delete(open, i, i+1); l.At(closed) != nil {
				t.Fatalf("%d is still open", closed)
			}
		}
		if oldest, value, _ := l.Oldest(); oldest != open[0] || value != -oldest || *l.At(open[len(open)/2]) != -open[len(open)/2] {
			t.Fatalf("the oldest is %d, and should be the first of %v", oldest, open)
		}
	}
	if len(l.entries) > 5000 {
		t.Errorf("%d entries for %d open numbers", len(l.entries), len(open))
	}
}
