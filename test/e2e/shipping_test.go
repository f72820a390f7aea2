package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestAilingReceiverStallsNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	for name, mood := range map[string]int32{"down": hangsUp, "slow": holds, "restarting": losesAnswer} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			r := s.receiver(mood)
			file := s.variant("paced.yaml", "count: 100", "count: 100, rate: 200")
			up := s.worker("up", file, "--out", out, r.flag, "--fault=kill:w2@200ms")
			s.awaitEvent("w1", "stopped")
			r.recover()
			if strings.Contains(up.exits(0).says("The run finished").stderr.String(), "not shipped") {
				t.Error("spans were left over")
			}
			run := s.proved()
			s.wantStates(run, "w1 whole finished", "w2 lost")
			r.wantAll(run)
		})
	}
}

func TestSurvivorShipsAKilledWorkersTail(t *testing.T) {
	s := newSandbox(t)
	r := s.receiver(takes)
	a, b := s.pair(s.endless(), r.flag)
	lock := s.path(out + "/traces/" + s.awaitEvent("b", "started").Process + ".lock")
	s.await("a note of what b has shipped", func() bool { note, _ := os.ReadFile(lock); return len(note) > 0 })
	r.mood.Store(hangsUp)
	s.awaitTuples("b", "b")
	s.killAndWantItsTailShipped(a, b, r)
}

// killAndWantItsTailShipped kills b while the receiver is down, and wants a to ship what b could not.
func (s *sandbox) killAndWantItsTailShipped(a, b *process, r *receiver) {
	s.Helper()
	b.kill()
	s.awaitAssignment(1, "a")
	r.recover()
	a.drain(0)
	run := s.proved()
	s.wantCrash(run)
	r.wantAll(run)
}
