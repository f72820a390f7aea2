package plain

import (
	"testing"
	"time"
)

func TestDuration(t *testing.T) {
	for want, d := range map[string]time.Duration{"0s": 0, "999ns": 999, "1.23ms": 1234567, "45.7s": 45678 * time.Millisecond, "2m3s": 123456 * time.Millisecond} {
		if got := Duration(d); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
