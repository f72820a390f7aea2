package assertions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

type consumer = *spantest.Process

var ofPositions = []string{"sound-commit", "no-skip", "backward-commit"}

// classesOf reads like "done 3 owed 1".
func classesOf(a assertions.Account) string {
	var parts []string
	for i, n := range []int{a.Done, a.Rejected, a.Owed, a.Lost, a.Open} {
		if n > 0 {
			parts = append(parts, fmt.Sprint([]string{"done", "rejected", "owed", "lost", "open"}[i], " ", n))
		}
	}
	return strings.Join(parts, " ")
}

func TestConsumers(t *testing.T) {
	// In each, a has resumed at 0, fetched 0 to 9 and finished 0 to 4.
	for name, c := range map[string]struct {
		want, says string
		play       func(a, b consumer)
	}{
		"sound":            {"pass: done 10", "over 1 partition", func(a, _ consumer) { a.Done(5, 10); a.Commit(10) }},
		"stopped half way": {"pass: done 5 owed 5", "5 owed", func(a, _ consumer) { a.Commit(5) }},
		"a rejection":      {"pass: done 9 rejected 1", "1 rejected", func(a, _ consumer) { a.Done(5, 6).Rejecting(); a.Done(6, 10); a.Commit(10) }},
		"gaps":             {"pass: done 12", "", func(a, _ consumer) { a.Fetch(14, 16); a.Done(5, 10); a.Done(14, 16); a.Fetch(18, 18); a.Commit(18) }},
		"a rebalance and back": {"pass: done 14", "5 by billing", func(a, b consumer) {
			a.Commit(5)
			b.Resume(5)
			b.Fetch(5, 12)
			b.Done(5, 12)
			b.Commit(12)
			a.Resume(12)
			a.Fetch(12, 14)
			a.Done(12, 14)
			a.Commit(14)
		}},
		"commit on poll": {"fail !sound-commit: done 10", "finished offset 5 only afterwards", func(a, _ consumer) { a.Commit(10); a.Done(5, 10) }},
		"a failed record is passed over": {"fail !sound-commit !nothing-lost: done 9 lost 1", "never finished offset 5", func(a, b consumer) {
			a.Done(6, 10)
			a.Commit(7)
			a.Commit(10)
			b.Resume(10)
		}},
		"a commit that was refused":        {"fail !sound-commit: done 10", "", func(a, b consumer) { a.Commit(10); b.Resume(0); b.Fetch(0, 10); b.Done(0, 10) }},
		"a stale commit after a rebalance": {"fail !sound-commit !nothing-lost: done 5 lost 5", "", func(a, _ consumer) { a.Resume(0); a.Commit(10) }},
		"one too high":                     {"fail !sound-commit: done 11", "offset 10", func(a, _ consumer) { a.Done(5, 10); a.Commit(11); a.Fetch(10, 11); a.Done(10, 11) }},
		"past another's":                   {"fail !sound-commit !nothing-lost: done 5 lost 5", "without having read offsets 5 to 9", func(_, b consumer) { b.Resume(0); b.Commit(10) }},
		"begins at the end":                {"fail !no-skip !nothing-lost: done 5 lost 5", "jumped to offset 10", func(_, b consumer) { b.Jump(10) }},
		"backwards":                        {"pass ~backward-commit: done 5 owed 5", "after it had been at 5", func(a, _ consumer) { a.Commit(5); a.Commit(3) }},
		"a seek back":                      {"pass: done 10", "", func(a, _ consumer) { a.Done(5, 10); a.Commit(10); a.Jump(2); a.Fetch(2, 4); a.Commit(4) }},
		"unread offsets":                   {"inconclusive ?no-skip: done 10", "came by offsets 10 to 19", func(a, b consumer) { a.Done(5, 10); a.Commit(10); b.Jump(20) }},
		"a member that recorded nothing":   {"inconclusive ?nothing-open: done 5 open 5", "no instance on record", func(a, _ consumer) { a.Commit(5); a.Resume(10) }},
		"compacted meanwhile": {"inconclusive ?nothing-open: done 9 open 1", "compaction", func(a, _ consumer) {
			a.Commit(5)
			a.Resume(5)
			a.Fetch(6, 10)
			a.Done(6, 10)
			a.Commit(10)
		}},
		"compacted before its retry": {"inconclusive ?nothing-open: done 9 open 1", "compaction", func(a, _ consumer) {
			a.Done(6, 10)
			a.Gone(5, 6)
			a.Commit(10)
		}},
		"another than the one that is gone": {"fail !sound-commit !nothing-lost ?nothing-open: done 8 lost 1 open 1", "never finished offset 6", func(a, _ consumer) {
			a.Done(7, 10)
			a.Gone(5, 6)
			a.Commit(10)
		}},
		"a done went missing": {"inconclusive ?sound-commit ?nothing-lost: done 5 open 5", "", func(a, _ consumer) { a.Seq++; a.Commit(10) }},
		"another has a gap":   {"fail !sound-commit ?nothing-lost: done 5 open 5", "", func(a, b consumer) { b.Seq++; a.Commit(10) }},
		"a cut rejection": {"inconclusive ?sound-commit ?nothing-lost: done 5 open 5", "tuple.outcome", func(a, _ consumer) {
			a.Done(5, 10).Rejecting().Set("outcome", nil)
			a.Commit(10)
		}},
		"a billion records": {"pass: done 1000000010", "", func(a, _ consumer) { a.Fetch(10, 1e9+10); a.Done(5, 1e9+10); a.Commit(1e9 + 10) }},
	} {
		t.Run(name, func(t *testing.T) {
			group := spantest.Group()
			a, b := group.Join("a"), group.Join("b")
			a.Resume(0)
			a.Fetch(0, 10)
			a.Done(0, 5)
			c.play(a, b)
			a.Stop("drained")
			b.Stop("drained")
			result := verify(t, group.Spans, options{})
			got, text := fullGist(result), strings.Join(strings.Fields(asText(t, result)), " ")
			if got != c.want || !strings.Contains(text, c.says) || strings.Contains(text, "%!") {
				t.Errorf("got %q, want %q and %q in\n%s", got, c.want, c.says, asText(t, result))
			}
			for _, word := range []string{"spout", "task", "tuple ", "receipt", "bolt", "worker", "untracked"} {
				if strings.Contains(text, word) {
					t.Errorf("a consumer's verdict speaks of a %s:\n%s", word, text)
				}
			}
		})
	}
}

func fullGist(result *assertions.Result) string {
	return gist(result) + ": " + classesOf(result.Account)
}

func TestOneMistakeGivesOneFinding(t *testing.T) {
	group := spantest.Group()
	a := group.Join("a")
	for batch := range 20 {
		for _, s := range []*span{a.Fetch(10*batch, 10*batch+10), a.Commit(10*batch + 10), a.Done(10*batch, 10*batch+10)} {
			s.Set("partition", fmt.Sprint("orders/", batch/10))
		}
	}
	result := verify(t, group.Spans, options{}) // it is still running
	found := rule(result.Runs[0], "sound-commit")
	if gist(result) != "fail !sound-commit" || len(found.Findings) != 1 || !strings.Contains(found.Findings[0].Message, "200 records in 2 partitions") {
		t.Error(asText(t, result))
	}
}

func TestNothingIsOwedByAReaderThatBeganAtTheEnd(t *testing.T) {
	group := spantest.Group()
	a := group.Join("a")
	a.Jump(50)
	a.Fetch(50, 60)
	a.Done(50, 52)
	a.Stop("drained")
	if got := fullGist(verify(t, group.Spans, options{})); got != "inconclusive ?nothing-open: done 2 open 8" {
		t.Error(got)
	}
}

func TestSpoutsWithPositions(t *testing.T) {
	deadLetters := []string{`"durable": true`, `"durable": true, "dead_letter": "warmup"`}
	failed := func(s *scene, id string, offset int) *span {
		root := s.Root(id, near).At(offset)
		s.W1.Fail(s.W1.Transfer(root, near))
		s.W1.Settle(root, "failed")
		return root
	}
	deadLetter := func(s *scene) {
		root := failed(s, "1", 1)
		letter := s.Root("1", sink).At(1).Set("stream", "warmup").Set("digest", root.Attributes["digest"])
		s.W1.Settle(letter, "acked", deliver(s, letter, sink))
		s.W1.Commit(2)
	}
	// In each, the record at offset 0 is done, and the run is drained.
	for name, c := range map[string]struct {
		want     string
		topology []string
		play     func(*scene)
	}{
		"owed":               {"pass: done 2 owed 1", nil, func(s *scene) { failed(s, "1", 1); s.W1.Commit(1) }},
		"fetched, not sent":  {"pass: done 2 owed 3", nil, func(s *scene) { s.W1.Fetch(1, 4) }},
		"given up":           {"fail !nothing-lost ~given-up: done 2 lost 1", nil, func(s *scene) { s.W1.GiveUp(failed(s, "1", 1)) }},
		"passed":             {"fail !sound-commit !nothing-lost ~open-messages: done 2 lost 1", nil, func(s *scene) { failed(s, "1", 1); s.W1.Commit(2) }},
		"resumed late":       {"fail !no-skip !nothing-lost ~open-messages: done 2 lost 1", nil, func(s *scene) { failed(s, "1", 1); s.W1.Resume(2) }},
		"rejected at source": {"pass: done 2 rejected 1", nil, func(s *scene) { failed(s, "1", 1); s.W1.Done(1, 2).Rejecting(); s.W1.Commit(2) }},
		"committed before the settle": {"fail !sound-commit: done 3", nil, func(s *scene) {
			root := s.Root("1", near).At(1)
			ack := deliver(s, root, near)
			s.W1.Commit(2)
			s.W1.Settle(root, "acked", ack)
		}},
		"a replay from an earlier reading": {"pass: done 3", nil, func(s *scene) {
			failed(s, "1", 1)
			s.W2.Resume(1)
			s.W2.Fetch(1, 2)
			s.W2.Done(1, 2)
			s.W1.Resume(2)
			s.W1.Commit(2)
			goodTree(s, "1", near).root.At(1)
		}},
		"rejected by a bolt": {"pass: done 2 rejected 1", nil, func(s *scene) {
			root := s.Root("1", near).At(1)
			s.W1.Settle(root, "acked", deliver(s, root, near).Rejecting())
			s.W1.Commit(2)
		}},
		"a dead letter":                    {"pass: done 1 rejected 2", deadLetters, deadLetter},
		"a dead letter without unique ids": {"pass: done 1 rejected 2", []string{`"durable": true`, `"dead_letter": "warmup"`}, deadLetter},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(c.topology...)
			s.W1.Start.Set("contract", 2)
			s.W1.Resume(0)
			goodTree(s, "0", near).root.At(0)
			c.play(s)
			s.Stop(s.W1, "drained")
			s.Stop(s.W2, "drained")
			if result := verifyAsJournal(t, s.Spans); fullGist(result) != c.want || strings.Contains(asText(t, result), "%!") {
				t.Errorf("got %q, want %q\n%s", fullGist(result), c.want, asText(t, result))
			}
		})
	}
}

func TestAMessageThatIsGivenUpTwiceCountsOnce(t *testing.T) {
	s := newScene()
	for _, id := range []string{"1", "2", "1"} {
		root := s.Root(id, near).Set("digest", "000000000000000"+id)
		s.W1.Fail(s.W1.Transfer(root, near))
		s.W1.Settle(root, "failed")
		s.W1.GiveUp(root)
	}
	result := verify(t, s.End(), options{})
	if text := asText(t, result); result.Account.Lost != 2 || !strings.Contains(text, "2 messages: no longer replayed") {
		t.Error(text)
	}
}

func TestOrdinaryMessagingSpansAreExplained(t *testing.T) {
	for key, explained := range map[string]bool{"messaging.kafka.offset": true, "http.response.status_code": false} {
		span := `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"0102030405060708090a0b0c0d0e0f10","spanId":"0102030405060708","name":"process",` +
			`"attributes":[{"key":"` + key + `","value":{"intValue":"7"}}]}]}]}]}` + "\n"
		_, err := assertions.Verify([]string{"-"}, options{Stdin: strings.NewReader(strings.Repeat(span, 50))})
		if err == nil || strings.Contains(err.Error(), "docs/consumers.md") != explained {
			t.Errorf("with %s: %v", key, err)
		}
	}
}

func TestAConsumerThatHasNotStoppedIsToldHowTo(t *testing.T) {
	group := spantest.Group()
	group.Join("a").Stop("drained")
	group.Join("b")
	text := strings.Join(strings.Fields(asText(t, verify(t, group.Spans, options{}))), " ")
	if !strings.Contains(text, "Close the client") || strings.Contains(text, "worker") {
		t.Error(text)
	}
}
