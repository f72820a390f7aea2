package assertions_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// alone starts a worker that has every task, and sees one message through.
func alone(h *spantest.History, name string) (worker *spantest.Process, transfer *span) {
	worker = h.Start(name)
	worker.Assign(map[*spantest.Process][]int{worker: {spout, near, far, sink}})
	root := worker.Emit(spout, near).Message("1")
	transfer = worker.Transfer(root, near)
	worker.Settle(root, "acked", worker.Ack(transfer))
	return worker, transfer
}

func TestTwoRunsUnderOneID(t *testing.T) {
	two := func(h *spantest.History) (first, second *spantest.Process) {
		first, _ = alone(h, "w1")
		second, _ = alone(h, "w1")
		first.Stop("finished")
		second.Stop("finished")
		return first, second
	}
	for name, c := range map[string]struct {
		want string
		play func(*spantest.History)
	}{
		"both sound": {"inconclusive inconclusive", func(h *spantest.History) { two(h) }},
		"of two topologies": {"inconclusive inconclusive", func(h *spantest.History) {
			_, second := two(h)
			second.Start.Set("topology", strings.Replace(h.Topology, "scene", "other", 1))
		}},
		"the first lost a copy": {"fail inconclusive", func(h *spantest.History) {
			first, _ := alone(h, "w2")
			first.Emit(spout, near)
			first.Stop("finished")
			second, _ := alone(h, "w1")
			second.Stop("finished")
		}},
		"in the time of one launcher": {"inconclusive inconclusive", func(h *spantest.History) { launcher := h.Start("launcher"); two(h); launcher.Stop("left") }},
		"named as a peer":             {"pass", func(h *spantest.History) { first, second := two(h); second.Start.Set("peers", []string{first.ID}) }},
		"named as joined":             {"pass", func(h *spantest.History) { first, second := two(h); second.Start.Set("joined", first.ID) }},
		"named by a parent": {"pass", func(h *spantest.History) {
			first, second := two(h)
			second.Start.Trace, second.Start.Parent = first.Start.Trace, first.Start.ID
		}},
		"a launcher that names nobody": {"pass", func(h *spantest.History) {
			h.Start("launcher").Stop("left")
			worker, _ := alone(h, "w1")
			worker.Stop("finished")
		}},
		"a launcher of version 1 restarts its worker": {"pass", func(h *spantest.History) {
			launcher := h.Start("launcher")
			dead, _ := alone(h, "w1")
			launcher.Reap(dead)
			worker, _ := alone(h, "w1")
			worker.Stop("finished")
			launcher.Stop("left")
		}},
		"Storm of version 1": {"pass", func(h *spantest.History) { first, _ := two(h); first.Start.Set("lacks", []string{"routing"}) }},
	} {
		h := &spantest.History{Run: "nightly", Topology: spantest.NewScene().Topology}
		c.play(h)
		result := verify(t, h.Spans, options{Run: "nightly"})
		var verdicts []string
		for _, run := range result.Runs {
			verdicts = append(verdicts, string(run.Verdict))
			if apart := slices.ContainsFunc(run.Missing, func(s string) bool { return strings.Contains(s, "do not name each other") }); apart != (len(result.Runs) > 1) {
				t.Errorf("%s: %q", name, run.Missing)
			}
		}
		if strings.Join(verdicts, " ") != c.want {
			t.Errorf("%s: want %s\n%s", name, c.want, asText(t, result))
		}
	}
}

// The tasks of one worker die with it, and another takes them over. No span names the dead one.
func TestAJournalThatNobodyNamesIsLeftOut(t *testing.T) {
	for _, dying := range [][]int{{spout}, {near}} {
		h := &spantest.History{Run: "storm", Topology: spantest.NewScene().Topology}
		start := func(name string, tasks []int) *spantest.Process {
			p := h.Start(name)
			p.Start.Set("lacks", []string{"drops", "routing"})
			p.Assign(map[*spantest.Process][]int{p: tasks})
			return p
		}
		steady := start("steady", where([]int{spout, near, far, sink}, func(task int) bool { return task != dying[0] }))
		dead, heir := start("dead", dying), start("heir", dying)
		for _, other := range []*spantest.Process{dead, heir} {
			source, bolt := steady, other
			if dying[0] == spout {
				source, bolt = other, steady
			}
			root := source.Emit(spout, near).Message(other.ID)
			source.Settle(root, "acked", bolt.Ack(bolt.Transfer(root, near)))
		}
		steady.Stop("drained")
		heir.Stop("drained")
		if whole := verify(t, h.Spans, options{Crashed: []string{"dead"}}); whole.Verdict != assertions.Pass {
			t.Error(asText(t, whole))
		}
		rest := verify(t, where(h.Spans, func(s *span) bool { return s.Process != dead.ID }), options{})
		if rest.Verdict != assertions.Inconclusive || !strings.Contains(asJSON(t, rest), "probably left out") {
			t.Error(asText(t, rest))
		}
	}
}
