package assertions_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

func asText(t *testing.T, result *assertions.Result) string {
	t.Helper()
	var out strings.Builder
	if err := result.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func rule(run assertions.Run, id string) assertions.Rule {
	return run.Rules[slices.IndexFunc(run.Rules, func(r assertions.Rule) bool { return r.ID == id })]
}

func TestCounts(t *testing.T) {
	s := spantest.NewScene()
	join(s)
	s.W1.GiveUp(failed(s))
	run := verify(t, s.End(), options{}).Runs[0]
	if want := (assertions.Totals{Messages: 4, Roots: 4, Emits: 5, Copies: 5, Transfers: 5, Acked: 3, Failed: 1}); run.Totals != want {
		t.Errorf("got %+v, want %+v", run.Totals, want)
	}
	want := []assertions.Task{
		{Component: "source", Task: spout, Worker: "w1", Process: s.W1.ID, Emits: 4},
		{Component: "middle", Task: near, Worker: "w1", Process: s.W1.ID},
		{Component: "middle", Task: far, Worker: "w2", Process: s.W2.ID, Emits: 1, Copies: 3, TCP: 3, Acks: 2, Fails: 1},
		{Component: "sink", Task: sink, Worker: "w2", Process: s.W2.ID, Copies: 2, Local: 1, TCP: 1, Acks: 2},
	}
	for i := range run.Tasks {
		run.Tasks[i].Queued, run.Tasks[i].InBolt = assertions.Latency{}, assertions.Latency{}
	}
	if !reflect.DeepEqual(run.Tasks, want) {
		t.Errorf("got %+v, want %+v", run.Tasks, want)
	}
	if run.Spans != len(s.Spans) || len(run.Rules) != 21 || rule(run, "sound-ack").Checked != 3 || rule(run, "sound-drop").Verdict != assertions.NotChecked {
		t.Errorf("got %+v", run)
	}
}

func TestTotalsAreExactAndExamplesCapped(t *testing.T) {
	s := spantest.NewScene()
	var first tree
	for i := range 50 {
		tree := goodTree(s, fmt.Sprint(i), far)
		if tree.transfer.Set("digest", "0000000000000000"); i == 0 {
			first = tree
		}
	}
	got := rule(verify(t, s.End(), options{}).Runs[0], "integrity")
	if got.Checked != 51 || got.Violations != 50 || len(got.Findings) != 5 {
		t.Fatalf("got %+v", got)
	}
	f := got.Findings[0]
	spans := []string{fmt.Sprintf("%016x", first.transfer.ID), fmt.Sprintf("%016x", first.root.ID)}
	if f.MessageID != "0" || f.Fault != "engine" || f.TraceID != fmt.Sprintf("%032x", first.root.Trace) || !slices.Equal(f.SpanIDs, spans) {
		t.Errorf("got %+v", f)
	}
}

func TestASecondAnswerIsTheBoltsFaultUnlessItGotTheCopyTwice(t *testing.T) {
	for fault, again := range map[string]func(*scene, tree){
		"bolt":   func(s *scene, first tree) { s.W2.Ack(first.transfer) },
		"engine": func(s *scene, first tree) { deliver(s, first.root, far) },
	} {
		s := spantest.NewScene()
		again(s, goodTree(s, "1", far))
		if got := rule(verify(t, s.End(), options{}).Runs[0], "answer-once").Findings[0]; got.Fault != fault {
			t.Errorf("got %+v, want the %s at fault", got, fault)
		}
	}
}

func TestADeepTree(t *testing.T) {
	s := spantest.NewScene(looped...)
	root := s.Root("1", far)
	var acks []*span
	input, here, next := s.W2.Transfer(root, far), far, sink
	for range 5000 {
		emit := s.W2.Emit(here, next).Anchor(input)
		acks = append(acks, s.W2.Ack(input))
		input, here, next = s.W2.Transfer(emit, next), next, here
	}
	s.W1.Settle(root, "acked", append(acks, s.W2.Ack(input))...)
	slices.Reverse(s.End())
	if result := verify(t, s.Spans, options{}); gist(result) != "pass" {
		t.Error(asText(t, result))
	}
}
