package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestProgressLineSaysWhyARunStalls(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings, spout, bolt, flags string
		says                         []string
	}{
		"a bolt holds": {settings: "max_pending: 5", bolt: "ignore_every: 1", says: []string{
			"kB on disk; stalled: sink task 1 on w1 holds 5 unanswered tuples; source task 2 on w2 is at max_pending, with 5 messages in flight",
		}},
		"a bolt is stuck": {spout: "tracked: false", bolt: "delay: 1h", says: []string{
			"stalled: sink task 1 on w1 is stuck in Execute for ", "; the queue of sink task 1 is full",
		}},
		"a drain":       {settings: "max_pending: 5", bolt: "ignore_every: 1", flags: "--duration=2s", says: []string{"the drain waits: sink task 1 on w1 holds"}},
		"replays":       {settings: "max_pending: 1\nmax_attempts: 0", bolt: "fail_every: 1", says: []string{"stalled: source task 2", "1 of them to be replayed"}},
		"a spout rests": {spout: "rate: 0.001", says: []string{"stalled: source task 2 on w2 has "}},
		"a quorum": {settings: "quorum: 2", spout: "rate: 10", flags: "--fault=partition:w2@0s+1h", says: []string{
			"stalled: w", "waits for a quorum: it sees 1 of 2 workers", "the link from w1 to w2 is down",
		}},
		"a pause": {spout: "rate: 10", flags: "--workers=1 --fault=pause:w1@0s+1h", says: []string{"stalled: w1 is paused"}},
		"nobody":  {spout: "rate: 10", flags: "--workers=1 --fault=kill:w1@0s --fault=join@1h", says: []string{"waiting for a fault to start a worker"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			file := s.write("t.yaml", fmt.Sprintf(`timeout: 1h
%s
spouts: {source: {use: sequence, with: {%s}}}
bolts: {sink: {use: discard, with: {%s}, inputs: [{from: source}]}}
`, c.settings, c.spout, c.bolt))
			s.worker(append([]string{"up", file}, strings.Fields(c.flags)...)...).says(c.says...)
		})
	}
}

func TestProgressLineNamesAWorkerThatWasStoppedFromOutside(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.endless(), "--workers=1", "--out", out)
	s.awaitTuples("w1")
	s.must(up.child("w1").Signal(syscall.SIGSTOP))
	up.says("stalled: w1 has not reported for ")
}

func TestWorkerThatDiesBeforeTheFirstAssignmentIsNotWaitedFor(t *testing.T) {
	s := newSandbox(t)
	w1 := s.byHand(subscription, "w1", "--min-workers=3")
	w2 := s.byHand(subscription, "w2", "--min-workers=3", "--join", w1.address())
	w2.says("w2: 0 emitted", "on disk; stalled: waiting for workers: 2 of 3 have come")
	w1.signal(syscall.SIGKILL)
	s.byHand(subscription, "w3", "--min-workers=3", "--join", w2.address()).exits(0)
	w2.exits(0).says("The run finished.")
	s.wantStates(s.proved(), "w1 lost", "w2 whole finished", "w3 whole finished")
	s.wantEveryValue(100)
}
