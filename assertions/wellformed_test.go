package assertions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/spantest"
)

// everyOp is a passing scene with each op of the contract.
func everyOp() *scene {
	s := spantest.NewScene(groupedBy("fields")...)
	s.W2.Start.Set("joined", s.W1.ID).Set("lacks", []string{})
	root := s.Root("1", far)
	transfer := s.W2.Transfer(root, far).Set("key", "k")
	child := s.W2.Emit(far, sink).Anchor(transfer)
	s.W2.Fail(transfer)
	deliver(s, child, sink)
	s.W1.Drop(root, far, "link")
	s.W1.Settle(root, "failed")
	s.W1.GiveUp(root)
	again := s.Root("1", far)
	s.W1.Settle(again, "acked", s.W2.Ack(s.W2.Transfer(again, far).Set("key", "k")))
	s.W1.Error(near)
	s.Kill(s.Start("w3"))
	s.End()
	return s
}

func TestEachAttributeIsTyped(t *testing.T) {
	if result := verify(t, everyOp().Spans, options{}); result.Verdict != "pass" {
		t.Fatal(asText(t, result))
	}
	for i, original := range everyOp().Spans {
		for name, value := range original.Attributes {
			var wrong any = 7
			if _, isInt := value.(int); isInt {
				wrong = "7"
			}
			s := everyOp()
			s.Spans[i].Set(name, wrong)
			if got := gist(verify(t, s.Spans, options{})); !strings.HasPrefix(got, "fail !well-formed") || strings.Count(got, "!") > 1 {
				t.Errorf("%s with %s = %v: got %q, want well-formed alone to fail", original.Attributes["op"], name, wrong, got)
			}
		}
	}
}

func TestWrongValuesAreMalformed(t *testing.T) {
	topology := func(edits ...string) string { return spantest.NewScene(edits...).Topology }
	for _, c := range []struct {
		op, name string
		value    any
	}{
		{"ack", "seq", 0},
		{"start", "contract", 0},
		{"start", "topology", "{]"},
		{"start", "topology", "[]"},
		{"start", "topology", `{"components": [null]}`},
		{"start", "topology", topology(groupedBy("random")...)},
		{"start", "topology", topology(`"spout"`, `"tap"`)},
		{"start", "topology", topology("[4]", "[1]")},
		{"start", "topology", topology(`"sink"`, `"middle"`)},
		{"start", "topology", topology("1000", "-1")},
		{"start", "topology", topology("1000", `"1s"`)},
		{"start", "topology", topology(`"source", "stream": "warmup"`, `"middle", "stream": "default"`)},
		{"assign", "assignment", `{"w1-0": [1], "w2-1": [1]}`},
		{"assign", "assignment", `{"w1-0": ["1"]}`},
		{"assign", "assignment", "null"},
		{"emit", "digest", "ABCDEF0123456789"},
		{"emit", "digest", "xyz"},
		{"emit", "targets", []int{4, 4}},
		{"emit", "targets", []string{"4"}},
		{"emit", "anchors", -1},
		{"transfer", "transport", "udp"},
		{"drop", "reason", "full"},
		{"settle", "outcome", "ok"},
		{"settle", "receipt", "0x00000000000001"},
		{"stop", "reason", "done"},
	} {
		t.Run(fmt.Sprint(c.op, " ", c.name), func(t *testing.T) {
			s := everyOp()
			for _, span := range s.Spans {
				if span.Attributes["op"] == c.op {
					span.Set(c.name, c.value)
				}
			}
			if got := gist(verify(t, s.Spans, options{})); !strings.HasPrefix(got, "fail !well-formed") || strings.Count(got, "!") > 1 {
				t.Errorf("%v: got %q, want well-formed alone to fail", c.value, got)
			}
		})
	}
}

func TestWellFormed(t *testing.T) {
	noReceipt := func(s *scene) { goodTree(s, "1", far).settle.Set("receipt", nil) }
	check(t, []story{
		{name: "no process", want: "inconclusive", play: func(s *scene) { s.W1.Record("later", nil).Process = "" }},
		{name: "no run", want: "inconclusive ?fan-out ?grouping ?max-pending ?at-least-once",
			play: func(s *scene) { s.W1.Record("later", nil).Run = "" }},
		{name: "after the stop", want: "fail !well-formed", play: func(s *scene) { s.Stop(s.W1, "finished"); s.W1.Record("later", nil) }},
		{name: "two topologies", want: "fail !well-formed", play: func(s *scene) {
			s.W2.Start.Set("topology", strings.Replace(s.Topology, "shuffle", "none", 1))
		}},
		{name: "one topology with other limits", want: "pass", play: func(s *scene) {
			s.W2.Start.Set("topology", strings.Replace(s.Topology, `1000, "max_pending": 0`, `2000, "max_pending": 5`, 1))
		}},
		{name: "one topology that says what durable implies", want: "pass", play: func(s *scene) {
			s.W2.Start.Set("topology", strings.Replace(s.Topology, `"durable": true`, `"durable": true, "unique_ids": true`, 1))
		}},
		{name: "one topology, spelled twice", want: "pass", play: func(s *scene) {
			s.W2.Start.Set("topology", strings.Replace(s.Topology, `"name": "scene", "timeout_ms": 1000`, `"timeout_ms":1e3,"name":"\u0073cene"`, 1))
		}},
		{name: "more links than anchors", want: "fail !well-formed ?no-stray ?sound-ack", play: func(s *scene) { join(s).Set("anchors", 1) }},
		{name: "a link to the parent counts once", want: "pass", play: func(s *scene) {
			emit := join(s)
			emit.Links = append(emit.Links, emit.Links[0], &span{Trace: emit.Trace, ID: emit.Parent})
		}},
		{name: "its own parent", want: "fail !well-formed", play: func(s *scene) {
			span := s.W1.Record("later", nil)
			span.Parent = span.ID
		}},
		{name: "its own ancestor by a link", want: "fail !well-formed ?no-loss ?no-stray ?sound-ack", play: func(s *scene) {
			emit := join(s)
			emit.Links = []*span{s.Spans[len(s.Spans)-6]} // the transfer of this very emit
		}},
		{name: "a key that is not UTF-8", want: "pass", topology: groupedBy("fields"), play: func(s *scene) {
			goodTree(s, "1", far).transfer.Set("key", []byte{0xff})
		}},
		{name: "no receipt", want: "inconclusive ?settle-once ?at-least-once", play: noReceipt},
		{name: "no receipt, as declared", want: "pass", play: lacking("receipts", noReceipt)},
		{name: "no receipt and no start", want: "inconclusive ?fan-out ?grouping ?sound-ack ?max-pending ?at-least-once",
			play: func(s *scene) { noReceipt(s); s.Remove(s.W1.Start, s.W2.Start) }},
		{name: "allowing it leaves the gap", want: "inconclusive ?settle-once ?at-least-once ~well-formed",
			play: func(s *scene) { goodTree(s, "1", far).settle.Set("receipt", 7) }, options: options{Allow: []string{"well-formed"}}},
	})
}
