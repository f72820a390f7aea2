package assertions_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stormproof/stormproof/internal/spantest"
)

func twin(s *scene, of *span) *span {
	copied := *of
	copied.Attributes = maps.Clone(of.Attributes)
	s.Spans = append(s.Spans, &copied)
	return &copied
}

func TestEvidence(t *testing.T) {
	vouch := func(name string) options { return options{Crashed: []string{name}} }
	silent := func(s *scene) { s.Silence(s.W2) }
	check(t, []story{
		{name: "whole", want: "pass", play: func(*scene) {}},
		{name: "a gap", want: "inconclusive", play: gap},
		{name: "no start", want: "inconclusive", play: func(s *scene) { s.Remove(s.W2.Start) }},
		{name: "a start that is not span 1", want: "inconclusive", play: func(s *scene) { s.W2.Start.Set("seq", s.W2.Seq+1); s.W2.Record("later", nil).Set("seq", 1) }},
		{name: "no stop", want: "inconclusive", play: silent},
		{name: "vouched for by name", want: "pass ~crashed", play: silent, options: vouch("w2")},
		{name: "vouched for by id", want: "pass ~crashed", play: silent, options: vouch("w2-1")},
		{name: "another vouched for", want: "inconclusive", play: silent, options: vouch("w1")},
		{name: "vouching does not fill a gap", want: "inconclusive", options: vouch("w2"),
			play: func(s *scene) { gap(s); goodTree(s, "1", far); silent(s) }},
		{name: "reaped", want: "pass ~crashed", play: func(s *scene) { s.Kill(s.W2) }},
		{name: "reaped after its stop", want: "pass", play: func(s *scene) { s.Stop(s.W2, "left"); s.Kill(s.W2) }},
		{name: "vouching does not outweigh a reap", want: "inconclusive", options: vouch("w2"),
			play: func(s *scene) { gap(s); s.Kill(s.W2) }},
		{name: "spans beyond the reap", want: "inconclusive", play: func(s *scene) { s.Kill(s.W2); goodTree(s, "1", far) }},
		{name: "named by a reap", want: "inconclusive", play: func(s *scene) { s.W1.Reap(&spantest.Process{ID: "w9", Seq: 1}) }},
		{name: "named as joined", want: "inconclusive", play: func(s *scene) { s.W2.Start.Set("joined", "w9") }},
		{name: "joined through a whole one", want: "pass", play: func(s *scene) { s.W2.Start.Set("joined", s.W1.ID) }},
		{name: "named by an assignment without a task", want: "inconclusive", play: func(s *scene) {
			s.W1.Assign(map[*spantest.Process][]int{s.W1: {1, 2, 3, 4}, {ID: "w9"}: {}})
		}},
		{name: "a worker without a task", want: "pass", play: func(s *scene) { s.Place([]int{1, 2, 3, 4}, nil, s.W1, s.W2) }},
		{name: "a task in no assignment", want: "inconclusive", topology: []string{"[3, 2]", "[3, 2, 9]"}, play: func(*scene) {}},
		{name: "all left", want: "inconclusive", play: func(s *scene) { s.Stop(s.W1, "left"); s.Stop(s.W2, "left") }},
		{name: "one drained", want: "pass", play: func(s *scene) { s.Stop(s.W1, "left"); s.Stop(s.W2, "drained") }},
		{name: "no transfer", want: "inconclusive", play: func(s *scene) {
			s.Spans, s.W1.Seq, s.W2.Seq = s.Spans[:4], 2, 2
		}},
		{name: "a span twice, at another time", want: "pass", play: func(s *scene) { twin(s, goodTree(s, "1", far).ack).End++ }},
		{name: "same ids, other digest", want: "inconclusive ?no-loss ?no-stray ?sound-ack", play: func(s *scene) {
			twin(s, goodTree(s, "1", far).transfer).Set("digest", "0000000000000001")
		}},
		{name: "same ids, other unread attribute", want: "inconclusive ?sound-ack", play: func(s *scene) {
			twin(s, goodTree(s, "1", far).ack).Set("component", "other")
		}},
		{name: "same ids, other link", want: "inconclusive ?sound-ack", play: func(s *scene) {
			twin(s, goodTree(s, "1", far).ack).Links = []*span{s.W1.Start}
		}},
		{name: "same ids, other number", want: "inconclusive", play: func(s *scene) {
			first := s.W1.Record("later", nil)
			second := s.W1.Record("later", first)
			second.ID, second.Parent = first.ID, 0
		}},
		{name: "same span id in another trace", want: "pass", play: func(s *scene) {
			first := s.W1.Record("later", nil)
			s.W1.Record("later", nil).ID = first.ID
		}},
		{name: "a shared number orders nothing", want: "inconclusive", play: func(s *scene) {
			root := s.Root("1", far)
			transfer := s.W2.Transfer(root, far)
			s.W2.Seq--
			s.W1.Settle(root, "acked", s.W2.Ack(transfer))
		}},
		{name: "links cut", want: "inconclusive ?sound-ack", play: func(s *scene) { join(s).Links = nil }},
		{name: "huge numbers", want: "inconclusive", play: func(s *scene) {
			s.W1.Record("later", nil).Set("seq", int64(math.MaxInt64))
			s.Silence(s.W1)
		}},
		{name: "a huge task", want: "pass ~task-errors", play: func(s *scene) { s.W1.Error(0).Set("task", int64(math.MinInt64)) }},
		{name: "later ops and attributes", want: "pass", play: func(s *scene) {
			s.W1.Start.Set("contract", 2).Set("colour", "red")
			s.W1.Record("checkpoint", nil).Set("task", "any")
		}},
		{name: "foreign spans", want: "pass", play: func(s *scene) { twin(s, s.W1.Start).Set("op", nil).Set("seq", nil) }},
	})
}

func TestRunsAreJudgedApart(t *testing.T) {
	run := func(name string, play func(*scene)) []*span {
		s := spantest.NewScene()
		play(s)
		for _, span := range s.End() {
			span.Run = name
		}
		return s.Spans
	}
	good, cut, bad := run("b", func(*scene) {}), run("a", gap), run("c", corrupt)
	for want, spans := range map[string][]*span{
		"inconclusive":    slices.Concat(good, cut),
		"fail !integrity": slices.Concat(bad, good, cut),
	} {
		result := verify(t, spans, options{})
		if gist(result) != want || result.Runs[0].ID != "a" || result.Runs[1].Verdict != "pass" {
			t.Errorf("want %q, with run b second and passing:\n%s", want, asText(t, result))
		}
	}
}
