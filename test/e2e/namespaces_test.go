//go:build ci

package e2e

import (
	"fmt"
	"slices"
	"testing"
)

// w1 assigns the tasks, and w3 has the spout.
func TestPartitionBetweenNamespacesHeals(t *testing.T) {
	t.Parallel()
	for _, quorum := range []int{0, 2} {
		for _, lone := range []int{0, 2} {
			t.Run(fmt.Sprintf("quorum %d, w%d cut off", quorum, lone+1), func(t *testing.T) {
				survivePartition(newSandbox(t), quorum, lone)
			})
		}
	}
}

func survivePartition(s *sandbox, quorum, lone int) {
	const messages = 1500 // for several times as long as it takes to split and heal
	file := s.variant("paced.yaml", "quorum: 0", fmt.Sprint("quorum: ", quorum), "max_pending: 1 ", "max_pending: 500 ",
		"max_attempts: 10", "max_attempts: 1", "count: 100", fmt.Sprintf("count: %d, rate: 100", messages))
	names, key := []string{"w1", "w2", "w3"}, s.keyFlag()
	hosts := s.network(names...)
	var workers []*process
	for _, h := range hosts {
		worker := h.worker("run", file, "--name", h.name, "--out", out, "--min-workers=3", key,
			"--bind", h.ip+":7000", "--join", hosts[0].ip+":7000")
		workers = append(workers, worker.says("Others can --join "+h.ip))
	}
	s.awaitTuples(names...)

	minority, majority := hosts[lone], slices.Delete(slices.Clone(hosts), lone, lone+1)
	minority.ignore(majority...)
	for _, h := range majority {
		h.ignore(minority)
	}
	s.awaitAssignment(2, majority[0].name, majority[1].name)
	if quorum == 0 {
		s.awaitAssignment(1, minority.name)
		s.awaitTuples(minority.name)
	} else {
		s.await("the minority to suspend its tasks", func() bool {
			return slices.ContainsFunc(s.events(minority.name, "quorum changed"), func(e event) bool { return e.Suspended })
		})
	}
	s.awaitTuples(majority[0].name, majority[1].name)

	for _, h := range hosts {
		h.heal()
	}
	s.awaitAssignment(3, names...)
	for _, worker := range workers {
		worker.exits(0).says("The run finished.")
	}
	run := s.proved("--deny=given-up", "--deny=open-messages")
	s.wantStates(run, "w1 whole finished", "w2 whole finished", "w3 whole finished")
	s.wantEveryValue(messages)
}

func TestBindingBeyondLoopbackNeedsAKeyOrInsecure(t *testing.T) {
	s := newSandbox(t)
	h := s.network("a")[0]
	for _, bind := range []string{h.ip + ":0", "0.0.0.0:0", ":0", "[::]:0"} {
		h.worker("run", subscription, "--bind", bind).refuses(bind, "--key-file", "STORMPROOF_KEY", "--insecure")
	}
	for _, flag := range []string{"--insecure", s.keyFlag()} {
		for _, bind := range []string{h.ip + ":0", "0.0.0.0:0"} {
			h.worker("run", subscription, "--bind", bind, flag).exits(0).says("--join "+h.ip, "The run finished.")
		}
	}
	h.worker("run", subscription, "--bind", "localhost:0").exits(0)
}
