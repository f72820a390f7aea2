package view_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

func page(t *testing.T, spans []*span) string {
	t.Helper()
	var out strings.Builder
	if err := verify(t, spans).WriteHTML(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// drawnRun is what the tests read of the data in a page.
type drawnRun struct {
	Topology struct{ Edges []edge }
	Timeline struct{ Events []event }
	Trees    []drawnTree
	Marks    map[string]struct{ Trees, Spans []int }
}

type edge struct {
	From, To                   string
	Copies, Local, TCP, Failed int
}

type event struct {
	Kind, Worker string
	Length       int
}

type drawnTree struct {
	ID      int
	Message string
	Cut     bool
	Rows    []struct{ Spans []int }
}

func dataOf(t *testing.T, page string) drawnRun {
	t.Helper()
	_, text, _ := strings.Cut(page, `id="data">`)
	text, _, _ = strings.Cut(text, "</script>")
	var data struct{ Runs []drawnRun }
	if err := json.Unmarshal([]byte(text), &data); err != nil {
		t.Fatal(err)
	}
	return data.Runs[0]
}

func (run drawnRun) tree(message string) *drawnTree {
	if at := slices.IndexFunc(run.Trees, func(tree drawnTree) bool { return tree.Message == message }); at >= 0 {
		return &run.Trees[at]
	}
	return nil
}

func TestEdgesCountTheirCopies(t *testing.T) {
	want := []edge{{"source", "middle", 4, 2, 2, 0}, {"middle", "sink", 1, 0, 1, 1}, {"source", "sink", 1, 0, 1, 0}}
	if got := dataOf(t, page(t, joinAndReplay())).Topology.Edges; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFaultHasItsWorkerAndLength(t *testing.T) {
	s := spantest.NewScene()
	for _, spec := range []string{"pause:w2@1s+3s", "kill:w1@2s", "join@1s", "the cable was pulled"} {
		s.W1.Record("fault", nil).Set("reason", spec)
	}
	want := []event{{"fault", "w2", 3_000_000}, {"fault", "w1", 0}, {"fault", "", 0}, {"fault", "", 0}}
	if got := dataOf(t, page(t, s.End())).Timeline.Events[:4]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALargeRunKeepsItsTellingTrees(t *testing.T) {
	s := spantest.NewScene()
	for i := range 5000 {
		root := s.Root(fmt.Sprint(i), near)
		transfer := s.W1.Transfer(root, near)
		if i == 4001 {
			s.W1.Fail(transfer)
			s.W1.Settle(root, "failed")
			continue
		}
		if i == 4002 {
			s.Now += time.Millisecond
		}
		if s.W1.Settle(root, "acked", s.W1.Ack(transfer)); i == 4003 {
			s.W1.Ack(transfer)
		}
	}
	text := page(t, s.End())
	if len(text) > 2_000_000 {
		t.Errorf("the page has %d bytes", len(text))
	}
	run := dataOf(t, text)
	for id, want := range map[string]bool{"0": true, "4001": true, "4002": true, "4003": true, "4999": false} {
		if got := run.tree(id) != nil; got != want {
			t.Errorf("message %s is on the page: %v, want %v", id, got, want)
		}
	}
}

func TestACutTreeKeepsTheSpansOfItsFinding(t *testing.T) {
	s := spantest.NewScene()
	root := s.Root("wide", near)
	input := s.W1.Transfer(root, near)
	var last, ack *span
	for range 1500 {
		last = s.W2.Transfer(s.W1.Emit(near, sink).Anchor(input), sink)
		ack = s.W2.Ack(last)
	}
	s.W2.Ack(last)
	s.W1.Ack(input)
	s.W1.Settle(root, "acked", ack)

	run := dataOf(t, page(t, s.End()))
	tree := run.tree("wide")
	if !tree.Cut || len(tree.Rows) > 700 || len(run.Marks) == 0 {
		t.Fatalf("cut: %v, with %d rows and %d findings", tree.Cut, len(tree.Rows), len(run.Marks))
	}
	var shown []int
	for _, row := range tree.Rows {
		shown = append(shown, row.Spans...)
	}
	for _, marks := range run.Marks {
		for _, span := range marks.Spans {
			if !slices.Contains(shown, span) {
				t.Errorf("span %d of a finding is cut", span)
			}
		}
	}
}

func TestTheSameSpansGiveTheSameBytes(t *testing.T) {
	for _, spans := range [][]*span{joinAndReplay(), diamonds(70)} {
		want := page(t, spans)
		if slices.Reverse(spans); page(t, spans) != want {
			t.Error("the page depends on the order of the spans")
		}
	}
}

func TestNoTextEndsTheData(t *testing.T) {
	const hostile = "</script><!--\u2028{{script}}"
	s := spantest.NewScene()
	s.Root(hostile, near)
	text := page(t, s.End())
	if strings.Count(text, "</script>") != 2 || strings.Contains(text, "<!--") || dataOf(t, text).tree(hostile) == nil {
		t.Error("the message id did not stay within its string")
	}
}

func TestVerifyPassesOverAReport(t *testing.T) {
	folder, spans := t.TempDir(), joinAndReplay()
	for name, content := range map[string][]byte{"spans.jsonl": spantest.JSON(spans), "report.html": []byte(page(t, spans))} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if result, err := assertions.Verify([]string{folder}, assertions.Options{}); err != nil || result.Verdict != assertions.Pass {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestDamagedEvidenceIsDrawn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		spans := joinAndReplay()
		for range 1 + random.IntN(8) {
			victim, other := spans[random.IntN(len(spans))], spans[random.IntN(len(spans))]
			switch random.IntN(6) {
			case 0:
				spans = slices.DeleteFunc(spans, func(s *span) bool { return s == victim })
			case 1:
				victim.Trace, victim.Parent = other.Trace, other.ID
			case 2:
				victim.Anchor(other, spans[random.IntN(len(spans))])
			case 3:
				victim.Set("op", other.Attributes["op"])
			case 4:
				victim.Set("task", other.Attributes["task"])
			case 5:
				victim.JaegerWarning = "timestamps were adjusted"
			}
		}
		result := verify(t, spans)
		if err := result.WriteHTML(io.Discard); err != nil {
			t.Fatal(err)
		}
		if err := result.WriteTrees(io.Discard, query{}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAResultFromJSONHasNothingToDraw(t *testing.T) {
	result := assertions.Result{Runs: []assertions.Run{{}}}
	contains(t, fmt.Sprint(result.WriteHTML(io.Discard)), "did not come from Verify")
}
