package assertions_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/spantest"
)

func shiftClock(s *scene, p *spantest.Process, by time.Duration) {
	for _, span := range s.Spans {
		if span.Process == p.ID {
			span.End += by
		}
	}
}

func TestEachSetbackHasOneCause(t *testing.T) {
	// atSink plays what becomes of a copy two levels down.
	atSink := func(play func(s *scene, root, emit *span)) func(*scene) {
		return func(s *scene) {
			root := s.Root("1", far)
			input := s.W2.Transfer(root, far)
			emit := s.W2.Emit(far, sink).Anchor(input)
			s.W2.Ack(input)
			play(s, root, emit)
		}
	}
	heldAnd := func(then func(*scene)) func(*scene) {
		return atSink(func(s *scene, root, emit *span) { s.W2.Transfer(emit, sink); timeOut(s, root); then(s) })
	}
	for want, play := range map[string]func(*scene){
		"failed failed sink":         atSink(func(s *scene, root, emit *span) { s.W2.Fail(s.W2.Transfer(emit, sink)); failAndReplay(s, root) }),
		"failed dropped middle":      func(s *scene) { root := s.Root("1", far); s.W1.Drop(root, far, "link"); failAndReplay(s, root) },
		"failed unknown ":            func(s *scene) { root := s.Root("1", far); deliver(s, root, far); failAndReplay(s, root) },
		"timed_out held sink":        heldAnd(func(*scene) {}),
		"timed_out crashed sink":     heldAnd(func(s *scene) { s.Kill(s.W2) }),
		"timed_out interrupted sink": heldAnd(func(s *scene) { s.W2.Error(sink) }),
		"timed_out unknown sink":     heldAnd(func(s *scene) { s.Silence(s.W2) }),
		"timed_out undelivered sink": atSink(func(s *scene, root, _ *span) { timeOut(s, root) }),
		"timed_out queued sink":      atSink(func(s *scene, root, emit *span) { timeOut(s, root); deliver(s, emit, sink) }),
		"timed_out slow sink":        atSink(func(s *scene, root, emit *span) { in := s.W2.Transfer(emit, sink); timeOut(s, root); s.W2.Ack(in) }),
		"timed_out uncounted ":       atSink(func(s *scene, root, emit *span) { deliver(s, emit, sink); timeOut(s, root) }),
	} {
		s := spantest.NewScene()
		play(s)
		got := verify(t, s.End(), options{}).Runs[0].Setbacks
		if len(got) != 1 || got[0].Count != 1 || fmt.Sprint(got[0].Outcome, " ", got[0].Cause, " ", got[0].Component) != want {
			t.Errorf("want %q, got %+v", want, got)
		}
	}
}

func TestSetbacksAndReplaysAreCountedExactly(t *testing.T) {
	s := spantest.NewScene()
	for i := range 20 {
		root := s.Root(fmt.Sprint(i), far)
		if i < 13 {
			s.W2.Fail(s.W2.Transfer(root, far))
			failAndReplay(s, root)
		} else {
			timeOut(s, root)
			deliver(s, root, far)
		}
	}
	run := verify(t, s.End(), options{}).Runs[0]
	if got := run.Setbacks; len(got) != 2 || got[0].Count != 13 || got[1].Count != 7 || len(got[0].Findings) != 3 || got[1].Queued.Count != 7 {
		t.Errorf("got %+v", got)
	}
	if got := run.Spouts[0]; got.Messages != 21 || got.Replays != 20 || got.Duplicates != 7 || got.ToAck.Count != 21 {
		t.Errorf("got %+v", got)
	}
}

func TestQueueTimeIsLeftOutAcrossSkewedClocks(t *testing.T) {
	for skew, timed := range map[time.Duration]int{0: 1, -500 * time.Microsecond: 1, time.Minute: 0, -time.Second: 0} {
		s := spantest.NewScene()
		goodTree(s, "1", near)
		goodTree(s, "2", far)
		s.End()
		shiftClock(s, s.W2, skew)
		tasks := verify(t, s.Spans, options{}).Runs[0].Tasks
		if local, remote := tasks[near-1], tasks[far-1]; local.Queued.Count != 1 || remote.Queued.Count != timed || remote.Queued.Max < 0 || remote.InBolt.P50 != time.Microsecond {
			t.Errorf("with a skew of %v, got %+v and %+v", skew, local, remote)
		}
	}
}

func TestAWitnessIsInCausalOrderWhateverTheClocks(t *testing.T) {
	s := spantest.NewScene()
	first, second := s.Root("1", far), s.Root("2", far)
	for _, root := range []*span{second, first} {
		s.W1.Settle(root, "acked", deliver(s, root, far))
	}
	s.End()
	shiftClock(s, s.W1, time.Hour)
	var got []string
	for _, step := range rule(verify(t, s.Spans, options{JaegerUI: "http://jaeger/"}).Runs[0], "order").Findings[0].Witness {
		if got = append(got, step.Text); step.Link != "http://jaeger/trace/"+step.TraceID+"?uiFind="+step.SpanID {
			t.Errorf("got the link %q", step.Link)
		}
	}
	if want := []string{
		`task 1 (source) on w1 emitted message "1" (attempt 1) to task 3 (middle)`,
		`task 1 (source) on w1 emitted message "2" (attempt 1) to task 3 (middle)`,
		`task 3 (middle) on w2 was handed a copy of message "2" (attempt 1) over TCP`,
		`task 3 (middle) on w2 was handed a copy of message "1" (attempt 1) over TCP`,
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARepeatedTargetIsTheEnginesFault(t *testing.T) {
	checkText(t, map[string]telling{"repeated": {
		play: func(s *scene) { s.Root("1", far, far) },
		want: []string{"addressed one tuple to the same task twice", "names task 3 twice", "The engine is at fault."},
	}})
}

func TestAnInconclusiveVerdictNamesItsLikelyCause(t *testing.T) {
	keep := func(s *scene, kept func(*span) bool) {
		s.Spans = slices.DeleteFunc(s.Spans, func(span *span) bool { return !kept(span) })
	}
	without := func(s *scene, t tree) { s.Remove(t.root, t.transfer, t.ack, t.settle) }
	for want, play := range map[string]func(*scene){
		"a sampler":      func(s *scene) { without(s, goodTree(s, "1", far)); s.End() },
		"batching":       func(s *scene) { s.Remove(goodTree(s, "1", far).transfer); s.End() },
		"Jaeger evicted": func(s *scene) { n := len(s.Spans); goodTree(s, "1", far); goodTree(s, "2", far); s.Spans = s.Spans[n:] },
		"a single trace": func(s *scene) {
			t := goodTree(s, "1", far)
			keep(s, func(span *span) bool { return span.Trace == t.root.Trace })
		},
		"was not given":   func(s *scene) { s.End(); keep(s, func(span *span) bool { return span.Process == s.W1.ID }) },
		"had more when":   func(s *scene) { s.W2.Seq++; s.Kill(s.W2); s.End() },
		"not flushed":     func(s *scene) { s.Silence(s.W2); s.End() },
		"--crashed w2":    func(s *scene) { s.Silence(s.W2); s.Place([]int{spout, near, far, sink}, nil, s.W1); s.End() },
		"still going, or": func(*scene) {},
		"going on others": func(s *scene) { s.W1.Stop("left"); s.W2.Stop("left") },
		"cut the links": func(s *scene) {
			input := s.W2.Transfer(s.W1.Emit(spout, far), far)
			s.W2.Emit(far, sink).Anchor(input).Set("anchors", 2)
			s.End()
		},
		"a worker crashed": func(s *scene) { s.W1.Emit(spout, far); s.Kill(s.W2); s.End() },
	} {
		s := spantest.NewScene()
		play(s)
		run := verify(t, s.Spans, protocolOnly(options{})).Runs[0]
		if run.Verdict != assertions.Inconclusive || len(run.Hints) != 1 || !strings.Contains(run.Hints[0].Cause+run.Hints[0].Remedy, want) {
			t.Errorf("want %q, got %s with %q", want, run.Verdict, run.Hints)
		}
	}
	if hints := verify(t, spantest.NewScene().End(), options{}).Runs[0].Hints; len(hints) > 0 {
		t.Errorf("a pass has the hints %q", hints)
	}
}

func TestEveryRuleAndWarningIsExplained(t *testing.T) {
	for _, rule := range slices.Concat(rules.Rules, rules.Warnings) {
		if slices.Contains([]string{rule.Text, rule.Meaning, rule.Matters, rule.Causes, rule.Fault}, "") {
			t.Errorf("%s lacks some of its prose", rule.ID)
		}
	}
}
