package components

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, which moves only while everything waits.

func TestTasksTakeTurnsAtTheComponentsRate(t *testing.T) {
	for index, want := range [][]int64{{0, 200, 400}, {100, 300, 500}} {
		synctest.Test(t, func(t *testing.T) {
			pace, start := newPacer(10, index, 2), time.Now()
			var got []int64
			for len(got) < len(want) && pace.wait(t.Context()) {
				got = append(got, time.Since(start).Milliseconds())
				time.Sleep(30 * time.Millisecond) // an emit's own time is not added to the gap
			}
			if !slices.Equal(got, want) {
				t.Errorf("task %d emitted at %v ms, want %v", index, got, want)
			}
		})
	}
}

func TestAHeldUpTaskCatchesUpOnlyALittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pace := newPacer(100, 0, 1)
		pace.wait(t.Context())
		time.Sleep(time.Hour)
		burst := 0
		for start := time.Now(); pace.wait(t.Context()) && time.Since(start) == 0; {
			burst++
		}
		if burst != 11 {
			t.Errorf("a burst of %d, want the one due and 10 late ones", burst)
		}
	})
}

func TestWaitingEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		slow, unpaced, start := newPacer(1e-300, 1, 2), newPacer(0, 0, 1), time.Now()
		if !unpaced.wait(ctx) || slow.wait(ctx) || unpaced.wait(ctx) || time.Since(start) != time.Second {
			t.Error("wait did not follow its context")
		}
	})
}
