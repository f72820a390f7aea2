package assertions_test

import (
	"strings"
	"testing"
	"time"
)

func TestSoundAckWithoutReceipts(t *testing.T) {
	const ms = time.Millisecond
	// ackAt has a bolt on W2 ack so long after the settle, with W2's clock so far ahead.
	ackAt := func(after, ahead time.Duration) func(*scene) {
		return lacking("receipts", func(s *scene) {
			root := s.Root("1", far)
			transfer := s.W2.Transfer(root, far)
			s.Now += time.Second
			settle := s.W1.Settle(root, "acked").Set("receipt", nil)
			s.W2.Ack(transfer).End = settle.End + after
			s.Now += time.Second
			s.Stop(s.W2, "finished")
			shiftClock(s, s.W2, ahead)
		})
	}
	// wayBack adds a copy from W2 to W1, which bounds the offset on its other side.
	wayBack := func(play func(*scene)) func(*scene) {
		return func(s *scene) { deliver(s, s.W2.Emit(sink, near), near); play(s) }
	}
	sameProcess := lacking("receipts", func(s *scene) {
		root := s.Root("1", near)
		transfer := s.W1.Transfer(root, near)
		settle := s.W1.Settle(root, "acked")
		s.W1.Ack(transfer).End = settle.End
	})
	const unknown, broken = "inconclusive ?sound-ack", "fail !sound-ack"
	check(t, []story{
		{name: "late by the numbers alone", want: broken, play: sameProcess, options: options{MaxSkew: time.Hour}},
		{name: "in time", want: "pass", play: ackAt(-ms, 0)},
		{name: "late beyond the bound", want: broken, play: ackAt(10*ms, 0)},
		{name: "late beyond the bound, whatever is vouched", want: broken, play: ackAt(10*ms, 0), options: options{MaxSkew: time.Hour}},
		{name: "late within the drift", want: unknown, play: ackAt(ms, 0)},
		{name: "in time, a clock ahead", want: unknown, play: ackAt(-ms, 100*ms)},
		{name: "in time, a clock ahead, vouched for", want: "pass", play: ackAt(-ms, 100*ms), options: options{MaxSkew: 100 * ms}},
		{name: "late, a clock ahead", want: broken, play: ackAt(10*ms, 100*ms)},
		{name: "in time, a clock behind", want: unknown, play: ackAt(-ms, -100*ms)},
		{name: "late, hidden by a clock behind", want: broken, play: ackAt(10*ms, -100*ms)},
		{name: "in time by the way back", want: "pass ~unanchored", topology: looped, play: wayBack(func(s *scene) {
			ackAt(-10*ms, -100*ms)(s)
			s.Spans[7].End = s.Spans[6].End + 90*ms // the first tree's settle too is well after its ack
			s.Spans[7].End += 20 * ms
		})},
		{name: "an adjusted time", want: unknown, play: lacking("receipts", func(s *scene) { goodTree(s, "1", far).ack.JaegerWarning = adjusted })},
	})
	s := newScene()
	ackAt(-ms, 0)(s)
	if last := lastLine(asText(t, verify(t, s.End(), options{}))); !strings.Contains(last, "assumed that the workers' clocks agree") {
		t.Errorf("got %q", last)
	}
}

func TestStormsTimeoutsAndLimits(t *testing.T) {
	after := func(age time.Duration) func(*scene) {
		return func(s *scene) {
			root := s.Root("1", far)
			s.W2.Fail(s.W2.Transfer(root, far))
			s.W1.Settle(root, "timed_out").End = root.End + age
			replay(s, root)
		}
	}
	withTimeout := func(ms string, play func(*scene)) func(*scene) {
		return func(s *scene) { s.W1.Start.Set("topology", strings.Replace(s.Topology, "1000", ms, 1)); play(s) }
	}
	check(t, []story{
		{name: "by its own process's timeout", want: "pass", play: withTimeout("500", after(900*time.Millisecond))},
		{name: "early", want: "fail !sound-fail", play: after(900 * time.Millisecond)},
		{name: "early, with coarse timers", want: "pass", play: lacking("timers", after(900*time.Millisecond))},
		{name: "late, with coarse timers", want: "pass", play: lacking("timers", after(2100*time.Millisecond))},
	})
}
