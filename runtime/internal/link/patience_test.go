package link

import (
	"testing"
	"time"
)

func TestLagIsTheWorstOfLateAndFades(t *testing.T) {
	var l lag
	for _, step := range []struct{ at, late, want time.Duration }{
		{0, 0, 0},
		{0, 2 * time.Second, 2 * time.Second},
		{0, time.Second, 2 * time.Second},
		{lagHalfLife, 0, time.Second},
		{lagHalfLife, time.Hour, mostLag},
		{time.Hour, 0, 0},
	} {
		if got := l.note(step.late, int64(step.at)); got != step.want {
			t.Errorf("%+v: got %s", step, got)
		}
	}
}

func TestSilenceCountsOnlyIfThisProcessWasAwakeToHear(t *testing.T) {
	a := newSide(t, "a")
	a.health.origin = a.health.origin.Add(-time.Minute)
	silentSince := a.health.now() - int64(10*time.Second)
	a.Peer("b").lastHeard.Store(silentSince)
	if a.InTouch("b") {
		t.Error("a silent peer is in touch")
	}
	if a.health.lastPulse.Store(silentSince); !a.InTouch("b") {
		t.Error("a peer is blamed for this process's own sleep")
	}
}

func TestEndedConnectionNeedsNoPatience(t *testing.T) {
	a, b := pair(t)
	await(t, "the link", func() bool { return a.Trouble("b") == "" && a.InTouch("b") })
	b.Close()
	await(t, "its end", func() bool { return a.Peer("b").severed.Load() })
	if a.health.lag.note(mostLag, a.health.now()); a.InTouch("b") || a.Trouble("b") != "down" {
		t.Errorf("a closed peer is in touch, or its link is %q", a.Trouble("b"))
	}
}
