//go:build ci

package e2e

import (
	"fmt"
	"testing"
)

func TestSilentReceiverIsReported(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", subscription, "--out", out, s.receiver(holds).flag).exits(0).says("PASS", "did not answer")
	for _, p := range s.proved("--strict").Processes {
		up.says(fmt.Sprintf("%s: %d spans were not shipped", p.ID, p.Spans))
	}
}

func TestWorkerThatStaysShipsWhatALeaverCouldNot(t *testing.T) {
	s := newSandbox(t)
	r := s.receiver(hangsUp)
	a, b := s.pair(s.endless(), r.flag)
	b.ctrlC()
	b.exits(0).says("spans were not shipped")
	r.recover()
	a.drain(0)
	run := s.proved()
	s.wantStates(run, "a whole drained", "b whole left")
	r.wantAll(run)
}
