package progress

import (
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/stall"
)

func TestLineSaysWhyOnceNothingIsAcked(t *testing.T) {
	now := time.Now()
	meter := NewMeter(rundir.Dir(t.TempDir()), now)
	status := engine.Status{InFlight: 1, Waits: []stall.Reason{
		{Kind: stall.Idle, Text: "idle"}, {Kind: stall.Pending, Text: "spout"}, {Kind: stall.Pending, Text: "spout"},
		{Kind: stall.Holding, Text: "bolt 2"}, {Kind: stall.Holding, Text: "bolt 1"},
	}}
	want := func(line string) {
		t.Helper()
		now = now.Add(stallTime)
		if meter.Look(status, now); meter.Line("w1") != line {
			t.Errorf("got  %q\nwant %q", meter.Line("w1"), line)
		}
	}
	status.Acked++
	want("2s, w1: 0 emitted, 0 delivered, 1 acked, 0 kB on disk")
	status.Replayed++
	want("4s, w1: 0 emitted, 0 delivered, 1 acked, 1 replayed, 0 kB on disk; stalled: bolt 1 (and 1 more like it); spout")
	status.Draining = true
	want("6s, w1: 0 emitted, 0 delivered, 1 acked, 1 replayed, 0 kB on disk; the drain waits: bolt 1 (and 1 more like it); spout")
	status.Acked, status.InFlight = 2, 0
	want("8s, w1: 0 emitted, 0 delivered, 2 acked, 1 replayed, 0 kB on disk")
	status.Emitted++ // untracked
	want("10s, w1: 1 emitted, 0 delivered, 2 acked, 1 replayed, 0 kB on disk")
}
