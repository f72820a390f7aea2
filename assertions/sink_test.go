package assertions_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// relayed sees a message through the middle bolt to the sink.
func relayed(s *scene, id, value string) (root *span) {
	root = s.Root(id, near).Set("values", "["+value+"]")
	in := s.W1.Transfer(root, near)
	out := s.W1.Emit(near, sink).Anchor(in)
	s.W1.Settle(root, "acked", s.W1.Ack(in), deliver(s, out, sink))
	return root
}

// failedOnce is an attempt that the middle bolt fails.
func failedOnce(s *scene, id, value string) (root *span) {
	root = s.Root(id, near).Set("values", "["+value+"]")
	s.W1.Fail(s.W1.Transfer(root, near))
	s.W1.Settle(root, "failed")
	return root
}

func wantOutcome(t *testing.T, name string, judged assertions.Expectation, want string) {
	t.Helper()
	if got := string(judged.Verdict) + ": " + judged.Found; !strings.HasPrefix(got, want) {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestEveryMessageReaches(t *testing.T) {
	for want, play := range map[string]func(*scene){
		"pass: 2 of 2 messages did":                                     func(s *scene) { failedOnce(s, "a", "1"); relayed(s, "a", "1") },
		`fail: 2 of 3 messages did; 1 did not ("b"): 1 ended at middle`: func(s *scene) { relayed(s, "a", "1"); goodTree(s, "b", far) },
		`fail: 1 of 2 messages did; 1 did not ("a"): 1 ended at source`: func(s *scene) { s.W1.Settle(s.Root("a"), "acked") },
		`fail: 1 of 2 messages did; 1 did not ("a"): 1 lost`:            func(s *scene) { s.W1.GiveUp(failedOnce(s, "a", "1")) },
		"unknown: 1 of 2 messages did; 1 open": func(s *scene) {
			failedOnce(s, "a", "1")
			s.Stop(s.W1, "drained")
			s.Stop(s.W2, "drained")
		},
		"unknown: evidence is missing": withGap(func(s *scene) { goodTree(s, "a", near) }),
		`fail: 1 of 2 messages did; 1 did not ("failed there")`: func(s *scene) {
			root := s.Root("failed there", near)
			in := s.W1.Transfer(root, near)
			s.W2.Fail(s.W2.Transfer(s.W1.Emit(near, sink).Anchor(in), sink))
			s.W1.Ack(in)
			s.W1.Settle(root, "failed")
			replay(s, root)
		},
		"pass: 3 of 3 messages did": func(s *scene) {
			a, b := s.Root("a", near), s.Root("b", near)
			inA, inB := s.W1.Transfer(a, near), s.W1.Transfer(b, near)
			joined := deliver(s, s.W1.Emit(near, sink).Anchor(inA, inB), sink)
			s.W1.Settle(a, "acked", s.W1.Ack(inA), joined)
			s.W1.Settle(b, "acked", s.W1.Ack(inB), joined)
		},
	} {
		_, judged := expecting(t, "every: message, reaches: sink", play)
		wantOutcome(t, "reaches", judged, want)
	}
}

func TestASpoutWithNoWayToTheBoltIsLeftOut(t *testing.T) {
	for claim, want := range map[string]string{
		"reaches: sink":                      "pass: 1 of 1 message did; left out, since no stream leads from there: clock",
		"reaches: sink, component: clock":    `fail: no stream leads to "sink"`,
		"reaches: middle, stream: default":   "fail: there is no such message",
		"reaches: middle, component: source": `fail: 0 of 1 message did; 1 did not ("warmup"): 1 ended at source`,
	} {
		s := newScene(`"components": [`, `"components": [{"id": "clock", "kind": "spout", "tasks": [5], "streams": {"default": []}},`)
		s.Place([]int{spout, near, 5}, []int{far, sink}, s.W1, s.W2)
		s.W1.Settle(s.W1.Emit(5).Message("tick"), "acked")
		wantOutcome(t, claim, judgeBeside(t, s, "every: message, "+claim, "").Runs[0].Expectations[0], want)
	}
}

// judgeBeside judges a claim from a folder in which stored.txt is written once the claim has been read.
func judgeBeside(t *testing.T, s *scene, claim, stored string) *assertions.Result {
	t.Helper()
	t.Chdir(t.TempDir())
	expectations, err := assertions.ParseExpectations(filepath.Join("d", "e.yaml"), []byte("- {"+claim+"}"))
	if err == nil {
		err = os.Mkdir("d", 0o700)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join("d", "stored.txt"), []byte(stored), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return verify(t, s.End(), options{Expect: expectations})
}

const foundIn = "values: acked, stream: default, field: n, found_in: stored.txt"

func TestFoundIn(t *testing.T) {
	two := func(s *scene) { relayed(s, "a", "1"); relayed(s, "b", "2") }
	twins := func(s *scene) { relayed(s, "a", "1"); relayed(s, "b", "1") }
	replayedTwin := func(s *scene) { failedOnce(s, "a", "1"); twins(s) }
	lostTwin := func(s *scene) { s.W1.GiveUp(failedOnce(s, "b", "1")); relayed(s, "a", "1") }
	const once, shared = foundIn + ", once: true", "unknown: 2 messages against "
	for _, c := range []struct {
		play                func(*scene)
		claim, stored, want string
	}{
		{two, foundIn, "2\n1\n1\n9\n", "pass: 2 messages against 4 rows"},
		{two, once, "2\n1\n9\n9\n", "pass: "},
		{two, once, "1\n1\n", "fail: 2 messages against 2 rows; 1 missing (2); 1 repeated (1)"},
		{two, foundIn, "", "fail: 2 messages against 0 rows; 2 missing (1, 2)"},
		{two, foundIn, "1\n02\n", "unknown: 2 messages against 2 rows; 1 in doubt: d/stored.txt:2: "},
		{two, foundIn + "x", "", "unknown: d/stored.txtx: cannot read the file of stored values"},
		{two, foundIn + "/..", "", "unknown: d: this is not a regular file"},
		{twins, once, "1\n1\n", "pass: "},
		{twins, once, "1\n1\n1\n", "fail: 2 messages against 3 rows; 2 repeated (1)"},
		{twins, foundIn, "", "fail: 2 messages against 0 rows; 2 missing (1)"},
		{twins, foundIn, "1\n", shared + "1 row; 2 in doubt: d/stored.txt:1: 2 messages share the n 1"},
		{replayedTwin, foundIn, "1\n1\n", shared},
		{replayedTwin, foundIn, "1\n1\n1\n", "pass: "},
		{lostTwin, once, "1\n1\n", "unknown: 1 message against 2 rows; 1 in doubt"},
		{func(s *scene) { relayed(s, "a", "null") }, foundIn, "", `unknown: 1 message against 0 rows; 1 in doubt: message "a" has the n null`},
		{func(s *scene) { goodTree(s, "a", near) }, foundIn, "", "unknown: the values of 1 tuple were not recorded"},
		{func(*scene) {}, foundIn, "1\n", "fail: there is no such message"},
	} {
		s := newScene()
		c.play(s)
		wantOutcome(t, fmt.Sprintf("%s on %q", c.claim, c.stored), judgeBeside(t, s, c.claim, c.stored).Runs[0].Expectations[0], c.want)
	}
}

func TestRejectedAndOwed(t *testing.T) {
	// Offset 0 is stored, 1 rejected and 2 failed. 3 and 4 are only fetched.
	play := func(commit int) *scene {
		s := newScene()
		s.W1.Start.Set("contract", 2)
		s.W1.Resume(0)
		relayed(s, "0", "0").At(0)
		root := s.Root("1", near).At(1).Set("values", "[1]")
		s.W1.Settle(root, "acked", deliver(s, root, near).Rejecting())
		failedOnce(s, "2", "2").At(2)
		s.W1.Fetch(3, 5)
		s.W1.Commit(commit)
		s.Stop(s.W1, "drained")
		s.Stop(s.W2, "drained")
		return s
	}
	for claim, want := range map[string]string{
		"count: rejected, equals: 1":               "pass: 1",
		"count: owed, per: component, equals: 3":   "pass: 3",
		"count: owed, stream: default":             "pass: 1",
		"count: owed, stream: default, at_most: 1": "unknown: 1 on record, but 2 records never became a tuple",
		"every: message, reaches: sink":            "pass: 2 of 6 messages did; 1 rejected; 3 owed",
		foundIn:                                    "pass: 1 message against 1 row; 1 rejected and left out",
	} {
		wantOutcome(t, claim, judgeBeside(t, play(2), claim, "0\n").Runs[0].Expectations[0], want)
	}
	skipped := judgeBeside(t, play(5), "every: message, reaches: sink", "").Runs[0].Expectations[0]
	wantOutcome(t, "an early commit", skipped, `fail: 2 of 6 messages did; 1 did not ("2"): 1 lost; 2 fetched and never emitted`)
}

func TestExpectationsOfPlainConsumers(t *testing.T) {
	group := spantest.Group()
	a := group.Join("a")
	a.Resume(0)
	a.Fetch(0, 10)
	a.Done(0, 4)
	a.Done(4, 6).Rejecting()
	a.Commit(6)
	a.Stop("drained")
	const unknown = "unknown: plain consumers record offsets"
	for claim, want := range map[string]string{
		"count: rejected, equals: 0":      "fail: 2",
		"count: owed, component: billing": "pass: 4",
		"count: owed, where: {n: 1}":      unknown,
		"count: fails, equals: 0":         unknown,
		"every: message, reaches: sink":   unknown,
		foundIn:                           unknown,
	} {
		expectations, err := assertions.ParseExpectations("e.yaml", []byte("- {"+claim+"}"))
		if err != nil {
			t.Fatal(err)
		}
		wantOutcome(t, claim, verify(t, group.Spans, options{Expect: expectations}).Runs[0].Expectations[0], want)
	}
}

func TestEveryFormShowsTheMessagesAtFault(t *testing.T) {
	s := newScene()
	failedOnce(s, "m0", "0")
	for n := range 203 {
		relayed(s, fmt.Sprint("m", n), fmt.Sprint(n))
	}
	result := judgeBeside(t, s, foundIn+", once: true", "0\n0\n")
	judged := result.Runs[0].Expectations[0]
	if judged.Violations != 203 || len(judged.Findings) != 200 {
		t.Fatalf("got %d violations and %d findings", judged.Violations, len(judged.Findings))
	}
	missing := judged.Findings[1]
	if missing.MessageID != "m1" || missing.TraceID == "" || len(missing.Witness) != 4 {
		t.Errorf("got %+v", missing)
	}
	var read assertions.Result
	if err := json.Unmarshal([]byte(asJSON(t, result)), &read); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		write func(io.Writer) error
		want  []string
	}{
		{result.WriteText, []string{"2 times, first on lines 1 and 2", "It is a replay", "└─ sink (task 4)", "other 200: verify tree --message ID", `"m199", and 3`}},
		{result.WriteJUnit, []string{"its n 1 is not in stored.txt", "└─ sink (task 4)", "m199"}},
		{result.WriteHTML, []string{missing.TraceID + ":" + strings.Join(missing.SpanIDs, ",")}},
		{read.WriteText, []string{"3. task 4 (sink) on w2 acked"}},
	} {
		var text strings.Builder
		if err := c.write(&text); err != nil {
			t.Fatal(err)
		}
		for _, want := range c.want {
			if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), want) {
				t.Errorf("no %q in %.6000s", want, &text)
			}
		}
	}
}
