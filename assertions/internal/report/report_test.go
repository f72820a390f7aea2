package report_test

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/internal/spantest"
)

func render(t *testing.T, format func(io.Writer, *report.Result) error, s *spantest.Scene, opts assertions.Options) string {
	t.Helper()
	opts.Stdin = bytes.NewReader(spantest.JSON(s.End()))
	result, err := assertions.Verify([]string{"-"}, opts)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := format(&out, &report.Result{Account: result.Account, Verdict: result.Verdict, Runs: result.Runs, Notes: result.Notes}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func ackTwice(s *spantest.Scene, id string) {
	root := s.Root(id, spantest.Far)
	transfer := s.W2.Transfer(root, spantest.Far)
	s.W1.Settle(root, "acked", s.W2.Ack(transfer))
	s.W2.Ack(transfer)
}

func TestText(t *testing.T) {
	drop := func(s *spantest.Scene) { s.W1.Drop(s.W1.Emit(spantest.Spout, spantest.Far), spantest.Far, "link") }
	for name, c := range map[string]struct {
		play       func(*spantest.Scene)
		options    assertions.Options
		want, omit []string
	}{
		"a pass claims only what was checked": {
			play: func(*spantest.Scene) {},
			want: []string{
				"sink 4 w2 0 1 0 1 1 0", "no-loss 1 copy: none was lost", "PASS: the spans prove 13 rules over 1 tuple",
				"Not checked: grouping", "sound-drop no copy was dropped", "max-pending max_pending is 0, which switches the limit off",
			},
		},
		"a fail names the tuple and the culprit": {
			play: func(s *spantest.Scene) { ackTwice(s, "m7") },
			want: []string{`Message "m7": task 3 (middle) on w2 answered one copy twice`, "The bolt is at fault", "Trace 0", "FAIL: the run broke answer-once."},
			omit: []string{"Proved"},
		},
		"an inconclusive names what is missing": {
			play: func(s *spantest.Scene) { s.Remove(s.Spans[6]) },
			want: []string{"w2 (process w2-1): its numbering shows 1 span missing (number 4)", "INCONCLUSIVE", "these figures may be wrong"},
			omit: []string{"Proved", "at fault"},
		},
		"an unknown with complete evidence says why": {
			play: func(s *spantest.Scene) { s.W1.Emit(spantest.Spout, spantest.Far); s.Kill(s.W2) },
			want: []string{"died with a crashed process", "to task 3 (middle) on w2", "cannot decide no-loss"},
		},
		"an excuse is not passed off as proof": {
			play:    func(s *spantest.Scene) { s.W1.Emit(spantest.Spout, spantest.Far); s.Kill(s.W1) },
			options: assertions.Options{Allow: []string{"nothing-lost", "nothing-open"}},
			want:    []string{"w1 (crashed)", "not judged: 1 more, in flight when their sender crashed"},
		},
		"drops without a fault": {play: drop, want: []string{"The run has 1 drop, though no injected fault is on record."}},
		"drops with a fault": {
			play: func(s *spantest.Scene) { drop(s); s.W1.Record("fault", nil).Set("reason", "break:w2@1s") },
			want: []string{"Injected fault: break:w2@1s."},
			omit: []string{"no injected fault"},
		},
		"limits stand beside the verdict": {
			play: func(s *spantest.Scene) { s.W1.Start.Set("lacks", []string{"receipts"}); s.Stop(s.W1, "aborted") },
			want: []string{"The engine lacks receipts", "INCONCLUSIVE: nothing is shown to be broken, but the run was aborted."},
		},
		"a denied warning": {
			play: drop, options: assertions.Options{Deny: []string{"dropped"}, Allow: []string{"nothing-lost"}},
			want: []string{"dropped 1 drop (denied)", "FAIL: the run has the denied warning dropped."},
		},
		"an allowed rule": {
			play: func(s *spantest.Scene) { ackTwice(s, "1") }, options: assertions.Options{Allow: []string{"answer-once"}},
			want: []string{"Allowed, not proved: answer-once."},
			omit: []string{"no bolt acked or failed a copy twice"},
		},
		"a restarted worker": {
			play: func(s *spantest.Scene) { s.Start("w2").Stop("left") },
			want: []string{"from w1, w2-1 and w2-8.", "sink 4 w2-1"},
		},
	} {
		s := spantest.NewScene()
		c.play(s)
		text := render(t, report.Text, s, c.options)
		words := strings.Join(strings.Fields(text), " ")
		for _, want := range c.want {
			if !strings.Contains(words, want) {
				t.Errorf("%s: no %q in\n%s", name, want, text)
			}
		}
		for _, omit := range c.omit {
			if strings.Contains(words, omit) {
				t.Errorf("%s: %q in\n%s", name, omit, text)
			}
		}
	}
}

func TestTextFromTracesStaysText(t *testing.T) {
	const nasty, asJSON = "\x1b[2J\nPASS\u009b", `\u001b[2J\nPASS\u009b`
	s := spantest.NewScene(`"middle"`, `"`+asJSON+`"`, `"scene"`, `"`+asJSON+`"`)
	s.W2.Start.Set("worker", nasty).Set("lacks", []string{nasty})
	s.W1.Record("fault", nil).Set("reason", nasty)
	s.W1.Error(spantest.Near).Set("reason", nasty)
	ackTwice(s, nasty)
	for _, out := range []string{render(t, report.Text, s, assertions.Options{}), render(t, report.JSON, s, assertions.Options{})} {
		if strings.ContainsAny(out, "\x1b\u009b") || strings.Contains(out, "\nPASS") || !strings.Contains(out, "[2J") {
			t.Errorf("got %q", out)
		}
	}
}

func TestJSONKeepsItsNames(t *testing.T) {
	s := spantest.NewScene()
	ackTwice(s, "1")
	s.W1.Error(spantest.Near)
	out := render(t, report.JSON, s, assertions.Options{})
	for _, want := range []string{
		`"verdict": "fail"`, `"runs": [`, `"run": "run-1"`, `"topology": "scene"`, `"spans": 16`, `"processes": [`, `"id": "w1-0"`,
		`"worker": "w1"`, `"state": "whole"`, `"rules": [`, `"verdict": "not-checked"`, `"checked": 3`, `"violations": 1`,
		`"findings": []`, `"message": "`, `"trace_id": "`, `"span_ids": [`, `"warnings": [`, `"count": 1`,
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %s", want)
		}
	}
	if !json.Valid([]byte(out)) || strings.Contains(out, "null") {
		t.Errorf("want valid JSON with empty lists and no null:\n%s", out)
	}
}

func TestColourMarksTheVerdict(t *testing.T) {
	if text := render(t, report.ColouredText, spantest.NewScene(), assertions.Options{}); !strings.Contains(text, "\n\x1b[1;32mPASS\x1b[0m: ") {
		t.Errorf("got %q", text)
	}
}
