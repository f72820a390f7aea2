package assertions_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
)

var (
	uniqueIDs = []string{`"durable": true`, `"unique_ids": true, "own_replay": true`}
	ownReplay = []string{`"durable": true`, `"own_replay": true`}
	// twoSpouts gives the spout a second task, which is on W1 once withSibling has played.
	twoSpouts = []string{`"tasks": [1]`, `"tasks": [1, 5]`}
)

const sibling = 5

func withSibling(s *scene) { s.Place([]int{spout, near, sibling}, []int{far, sink}, s.W1, s.W2) }

func lastLine(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return lines[len(lines)-1]
}

func inVersion(s *scene, version int) {
	for _, span := range s.Spans {
		if isOp(span, "start") {
			span.Set("contract", version)
		}
	}
}

// send emits a root whose digest stands for its payload.
func send(s *scene, task int, id string, payload int) *span {
	return s.W1.Emit(task, far).Message(id).Set("digest", fmt.Sprintf("%016x", payload))
}

func succeed(s *scene, root *span) *span {
	s.W1.Settle(root, "acked", deliver(s, root, far))
	return root
}

func fail(s *scene, root *span) *span {
	s.W2.Fail(s.W2.Transfer(root, far))
	s.W1.Settle(root, "failed")
	return root
}

// reckoning is a scene with its gist and its figures, which leave out the scene's own message.
type reckoning struct {
	topology []string
	play     func(*scene)
	want     string
}

func checkAccounts(t *testing.T, reckonings map[string]reckoning) {
	t.Helper()
	for name, c := range reckonings {
		t.Run(name, func(t *testing.T) {
			s := newScene(c.topology...)
			inVersion(s, 2)
			c.play(s)
			result := verify(t, s.End(), options{})
			a, text := result.Account, asText(t, result)
			got := fmt.Sprintf("%d/%d/%d %s", a.Done-1, a.Lost+a.Untracked.Lost, a.Open+a.Untracked.Open, gist(result))
			if got != c.want || strings.Contains(text, "%!") {
				t.Errorf("got %q, want %q\n%s", got, c.want, text)
			}
			if !strings.HasPrefix(strings.Join(strings.Fields(text), " "), a.Text) || !strings.HasSuffix(lastLine(text), a.Text) {
				t.Errorf("the text does not begin and end with the account:\n%s", text)
			}
		})
	}
}

const (
	lostUnreplayed = "fail !nothing-lost ~open-messages"
	leftOpen       = "inconclusive ?nothing-open ~open-messages"
)

func TestEachMessageIsInOneClass(t *testing.T) {
	giveUp := func(s *scene) { s.W1.GiveUp(fail(s, send(s, spout, "a", 1))) }
	refuse := func(s *scene) { s.W1.Record("refusal", nil).Set("task", spout).Set("reason", "draining") }
	drain := func(s *scene) { s.Stop(s.W1, "drained"); s.Stop(s.W2, "drained") }
	checkAccounts(t, map[string]reckoning{
		"given up":                {nil, giveUp, "0/1/0 fail !nothing-lost ~given-up"},
		"given up, and drained":   {nil, func(s *scene) { giveUp(s); drain(s) }, "0/1/0 fail !nothing-lost ~given-up"},
		"given up, with a gap":    {nil, withGap(giveUp), "0/0/1 inconclusive ?nothing-lost ~given-up"},
		"given up, and then done": {nil, func(s *scene) { giveUp(s); succeed(s, send(s, spout, "a", 1)) }, "1/0/0 pass ~given-up"},
		"given up, though its acks came late": {nil, func(s *scene) {
			root := send(s, spout, "a", 1)
			s.Now += 1500 * time.Millisecond
			s.W1.Settle(root, "timed_out")
			s.W1.GiveUp(root)
			deliver(s, root, far)
		}, "1/0/0 pass ~given-up ~late-acks"},
		"not replayed by the engine": {nil, func(s *scene) { fail(s, send(s, spout, "a", 1)) }, "0/1/0 fail !at-least-once !nothing-lost"},
		"not replayed by the spout":  {ownReplay, func(s *scene) { fail(s, send(s, spout, "a", 1)) }, "0/1/0 " + lostUnreplayed},
		"not replayed yet":           {ownReplay, func(s *scene) { fail(s, send(s, spout, "a", 1)); drain(s) }, "0/0/1 " + leftOpen},
		"drained, with all done":     {nil, drain, "0/0/0 pass"},
		"aborted, with all done":     {nil, func(s *scene) { s.Stop(s.W1, "aborted") }, "0/0/0 inconclusive ?nothing-open ~aborted"},
		"forgotten in a crash": {notDurable, func(s *scene) { s.W2.Fail(s.W2.Transfer(send(s, spout, "a", 1), far)); s.Kill(s.W1) },
			"0/1/0 fail !nothing-lost ?nothing-open ~open-messages ~crashed"},
		"a crash of a spout that promises nothing": {notDurable, func(s *scene) { s.Kill(s.W1) }, "0/0/0 inconclusive ?nothing-open ~crashed"},
		"a crash of a spout with unique ids":       {uniqueIDs, func(s *scene) { s.Kill(s.W1) }, "0/0/0 inconclusive ?nothing-open ~crashed"},
		"a crash of one that is seen to send again": {uniqueIDs, func(s *scene) {
			s.W2.Transfer(send(s, spout, "a", 1), far)
			s.Kill(s.W1)
			s.Place(nil, []int{spout, near, far, sink}, s.W2)
			root := s.W2.Emit(spout, far).Message("a")
			s.W2.Settle(root, "acked", deliver(s, root, far))
		}, "1/0/0 pass ~unanswered ~crashed"},
		"a crash of a durable spout":              {nil, func(s *scene) { s.Kill(s.W1) }, "0/0/0 pass ~crashed"},
		"a move of a spout that promises nothing": {notDurable, func(s *scene) { s.Place([]int{near}, []int{spout, far, sink}, s.W1, s.W2) }, "0/0/0 inconclusive ?nothing-open"},
		"a refused emit":                          {notDurable, refuse, "0/0/1 inconclusive ?nothing-open"},
		"a refused emit of a durable spout":       {nil, refuse, "0/0/0 pass"},
		"an error that is no restart excuses nothing": {notDurable, func(s *scene) {
			fail(s, send(s, spout, "a", 1))
			s.W1.Error(spout).Set("outcome", "continued")
		}, "0/1/0 fail !at-least-once !nothing-lost ~task-errors"},
	})
}

func TestCopiesOutsideEveryTree(t *testing.T) {
	loose := func(play func(s *scene, emit *span)) func(*scene) {
		return func(s *scene) { play(s, s.W1.Emit(spout, far)) }
	}
	const lost, open = "0/1/0 fail !nothing-lost ~untracked", "0/0/1 inconclusive ?nothing-open ~untracked"
	checkAccounts(t, map[string]reckoning{
		"acked":      {nil, loose(func(s *scene, e *span) { deliver(s, e, far) }), "0/0/0 pass ~untracked"},
		"unanswered": {nil, loose(func(s *scene, e *span) { s.W2.Transfer(e, far) }), "0/0/0 pass ~untracked"},
		"unanswered by a bolt that answers others": {nil, loose(func(s *scene, e *span) { s.W2.Transfer(e, far); deliver(s, s.W1.Emit(spout, far), far) }), open},
		"unanswered after an error":                {nil, loose(func(s *scene, e *span) { s.W2.Transfer(e, far); s.W2.Error(far).Set("outcome", "continued") }), open + " ~task-errors"},
		"failed":                                   {nil, loose(func(s *scene, e *span) { s.W2.Fail(s.W2.Transfer(e, far)) }), lost},
		"dropped":                                  {nil, loose(func(s *scene, e *span) { s.W1.Drop(e, far, "link") }), lost + " ~dropped"},
		"dropped, but arrived":                     {nil, loose(func(s *scene, e *span) { s.W1.Drop(e, far, "link"); deliver(s, e, far) }), "0/0/0 pass ~untracked ~dropped"},
		"died with its sender":                     {nil, loose(func(s *scene, _ *span) { s.Kill(s.W1) }), "0/1/0 fail !nothing-lost ?nothing-open ~untracked ~crashed"},
		"more may have died with its sender":       {nil, loose(func(s *scene, e *span) { deliver(s, e, far); s.Kill(s.W1) }), "0/0/0 inconclusive ?nothing-open ~untracked ~crashed"},
		"held in a crash":                          {nil, loose(func(s *scene, e *span) { s.W2.Transfer(e, far); s.Kill(s.W2) }), open + " ~crashed"},
		"held in a move":                           {nil, loose(func(s *scene, e *span) { s.W2.Transfer(e, far); s.Place([]int{spout, near, far}, []int{sink}, s.W2) }), open},
		"held in a restart":                        {nil, loose(func(s *scene, e *span) { s.W2.Fail(s.W2.Transfer(e, far)).Set("outcome", "restarted") }), open},
		"unanchored and failed": {nil, func(s *scene) {
			succeed(s, send(s, spout, "a", 1))
			s.W2.Fail(s.W2.Transfer(s.W2.Emit(far, sink), sink))
		}, "1/1/0 fail !nothing-lost ~unanchored"},
	})
}

func TestWhoAMessageIs(t *testing.T) {
	// then fails the message "a" with payload 1, and sees another root through.
	then := func(task int, id string, payload int) func(*scene) {
		return func(s *scene) {
			withSibling(s)
			fail(s, send(s, spout, "a", 1))
			succeed(s, send(s, task, id, payload))
		}
	}
	inFlightTwice := func(payload int) func(*scene) {
		return func(s *scene) {
			withSibling(s)
			one, other := send(s, spout, "a", 1), send(s, spout, "a", payload)
			fail(s, one)
			succeed(s, other)
		}
	}
	plain, unique := slices.Concat(ownReplay, twoSpouts), slices.Concat(uniqueIDs, twoSpouts)
	const reused = "inconclusive ?nothing-open ~reused-ids ~open-messages"
	checkAccounts(t, map[string]reckoning{
		"a replay":                           {plain, then(spout, "a", 1), "1/0/0 pass"},
		"a reused id":                        {plain, then(spout, "a", 2), "1/0/1 " + leftOpen},
		"a fresh id":                         {plain, then(spout, "b", 1), "1/0/1 " + leftOpen},
		"a sibling's replay":                 {plain, then(sibling, "a", 1), "1/0/1 " + leftOpen},
		"a counter in each task":             {plain, then(sibling, "a", 2), "1/0/1 " + leftOpen},
		"another message":                    {plain, then(spout, "b", 2), "1/1/0 " + lostUnreplayed},
		"in flight twice":                    {plain, inFlightTwice(1), "1/0/1 " + leftOpen},
		"unique, a sibling's replay":         {unique, then(sibling, "a", 1), "1/0/0 pass"},
		"unique, with new values":            {unique, then(spout, "a", 2), "1/0/0 pass"},
		"unique, an equal payload":           {unique, then(spout, "b", 1), "1/1/0 " + lostUnreplayed},
		"unique, in flight twice":            {unique, inFlightTwice(1), "1/0/0 pass"},
		"said to be unique, in flight twice": {unique, inFlightTwice(2), "1/0/1 " + reused},
		"said to be unique, used after an ack": {unique, func(s *scene) {
			withSibling(s)
			succeed(s, send(s, spout, "a", 1))
			fail(s, send(s, spout, "a", 2))
		}, "1/0/1 " + reused},
		"said to be unique, a counter in each task": {unique, func(s *scene) {
			s.Place([]int{spout, near}, []int{far, sink, sibling}, s.W1, s.W2)
			one, other := send(s, spout, "a", 1), s.W2.Emit(sibling, far).Message("a")
			fail(s, one)
			s.W2.Settle(other, "acked", deliver(s, other, far))
		}, "1/0/1 " + reused},
		"said to be unique, in a sibling whose span got its number late": {unique, func(s *scene) {
			withSibling(s)
			one := send(s, spout, "a", 1)
			fail(s, one)
			other := send(s, sibling, "a", 2)
			other.End = one.End
			succeed(s, other)
		}, "1/0/1 " + reused},
		"said to be unique, a counter that starts again": {uniqueIDs, func(s *scene) {
			succeed(s, send(s, spout, "a", 1))
			s.W1.Error(spout).Set("outcome", "restarted")
			succeed(s, send(s, spout, "a", 2))
		}, "2/0/0 inconclusive ?nothing-open ~task-errors ~reused-ids"},
		"one replay makes one message good": {ownReplay, func(s *scene) {
			one, other := send(s, spout, "a", 1), send(s, spout, "a", 1)
			fail(s, one)
			fail(s, other)
			succeed(s, send(s, spout, "a", 1))
		}, "1/0/1 " + leftOpen},
		"values that cannot be seen": {ownReplay, func(s *scene) {
			fail(s, send(s, spout, "a", 1).Set("opaque", 1))
			succeed(s, send(s, spout, "a", 1).Set("opaque", 1))
		}, "1/0/1 " + leftOpen},
		"given up, with a look-alike": {plain, func(s *scene) {
			withSibling(s)
			s.W1.GiveUp(fail(s, send(s, spout, "a", 1)))
			succeed(s, send(s, spout, "b", 1))
		}, "1/1/0 fail !nothing-lost ~given-up"},
		"given up in version 1, perhaps by a guess": {ownReplay, func(s *scene) {
			inVersion(s, 1)
			s.W1.GiveUp(fail(s, send(s, spout, "a", 1)))
			succeed(s, send(s, spout, "b", 1))
		}, "1/0/1 inconclusive ?nothing-open ~given-up"},
	})
}

func TestRepeatsAreCountedForEachBolt(t *testing.T) {
	s := newScene(ownReplay...)
	// Each attempt passes the middle bolt, and only one reaches the sink.
	for _, id := range []string{"a", "b"} {
		fail(s, send(s, spout, id, int(id[0])))
		fail(s, send(s, spout, id, int(id[0])))
		root := send(s, spout, id, int(id[0]))
		input := s.W2.Transfer(root, far)
		s.W1.Settle(root, "acked", deliver(s, s.W2.Emit(far, sink).Anchor(input), sink), s.W2.Ack(input))
	}
	succeed(s, send(s, spout, "c", 3))
	succeed(s, send(s, spout, "c", 3))
	result := verify(t, s.End(), options{})
	if want := []assertions.Repeat{{Bolt: "middle", Messages: 2, Perhaps: 1}, {Bolt: "sink"}}; !slices.Equal(result.Account.Repeats, want) {
		t.Errorf("got %+v", result.Account)
	}
	if want := "5 messages done, 0 lost, 0 open. Handled more than once: 2 to 3 by middle."; result.Account.Text != want {
		t.Errorf("got %q", result.Account.Text)
	}
	decoder := json.NewDecoder(strings.NewReader(asJSON(t, result)))
	_, _ = decoder.Token()
	if first, _ := decoder.Token(); first != "account" {
		t.Errorf("the JSON begins with %v", first)
	}
}

func TestRepeatsBehindAnUnanchoredEmitAreNotKnown(t *testing.T) {
	s := newScene()
	for _, play := range []func(*scene, *span) *span{fail, succeed} {
		play(s, send(s, spout, "a", 1))
		deliver(s, s.W2.Emit(far, sink), sink)
	}
	if got := verify(t, s.End(), options{}).Account.Text; !strings.Contains(got, "1 by middle and an unknown number by sink.") {
		t.Errorf("got %q", got)
	}
}

func TestMaskedKeysAndIDsBlameNobody(t *testing.T) {
	for _, name := range []string{"key", "message_id"} {
		s := newScene(groupedBy("fields")...)
		for _, task := range []int{near, far} {
			tree := goodTree(s, fmt.Sprint(task), task)
			tree.transfer.Set("key", fmt.Sprint(task))
			map[string]*span{"key": tree.transfer, "message_id": tree.root}[name].Set(name, "****")
		}
		if result := verify(t, s.End(), options{}); result.Verdict != assertions.Inconclusive {
			t.Errorf("%s:\n%s", name, asText(t, result))
		}
	}
}

func TestOnlyWhatCouldHaveFailedIsProved(t *testing.T) {
	for name, c := range map[string]struct {
		topology  []string
		play      func(*scene)
		rule, why string
	}{
		"no limit":        {nil, func(*scene) {}, "max-pending", "switches the limit off"},
		"a distant limit": {onePending, func(*scene) {}, "max-pending", "more roots than max_pending"},
		"one task":        {[]string{`"warmup", "grouping": "none"`, `"warmup", "grouping": "global"`}, func(*scene) {}, "grouping", "could have chosen"},
		"no drops":        {nil, lacking("drops", func(*scene) {}), "no-loss", "cannot record drops"},
		"opaque values":   {nil, func(s *scene) { s.Spans[4].Set("opaque", 1) }, "integrity", "cannot see"},
		"a give-up":       {nil, func(s *scene) { s.W1.GiveUp(fail(s, send(s, spout, "a", 1))) }, "at-least-once", "given up"},
		"its own replays": {ownReplay, func(*scene) {}, "at-least-once", "its own replays"},
		"a drain":         {nil, func(s *scene) { s.Stop(s.W1, "drained"); s.Stop(s.W2, "drained") }, "at-least-once", "did not run out"},
		"open work":       {nil, func(s *scene) { s.Stop(s.W1, "aborted") }, "nothing-lost", "aborted"},
	} {
		s := newScene(c.topology...)
		c.play(s)
		if got := rule(verify(t, s.End(), options{}).Runs[0], c.rule); got.Verdict != assertions.NotChecked || !strings.Contains(got.Why, c.why) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	s := newScene()
	gap(s)
	for _, rule := range verify(t, s.End(), options{}).Runs[0].Rules {
		if rule.Verdict != assertions.Unknown || rule.Why == "" {
			t.Errorf("on incomplete evidence: got %+v", rule)
		}
	}
}

func TestStrictSparesWhatInjectedFaultsCaused(t *testing.T) {
	inject := func(s *scene, spec string, victim string) {
		s.W1.Record("fault", nil).Set("reason", spec).Set("process", victim)
	}
	drop := func(s *scene) { root := s.Root("1", far); s.W1.Drop(root, far, "link"); failAndReplay(s, root) }
	strict := options{Strict: true, ExcuseFaults: true}
	check(t, []story{
		{name: "a kill", want: "pass ~dropped ~crashed", options: strict, play: func(s *scene) { inject(s, "kill:w2@1s", s.W2.ID); s.Kill(s.W2); drop(s) }},
		{name: "unless asked", want: "fail ~crashed", options: options{Strict: true}, play: func(s *scene) { inject(s, "kill:w2@1s", s.W2.ID); s.Kill(s.W2) }},
		{name: "denied by name", want: "fail ~crashed", options: options{Strict: true, ExcuseFaults: true, Deny: []string{"crashed"}},
			play: func(s *scene) { inject(s, "kill:w2@1s", s.W2.ID); s.Kill(s.W2) }},
		{name: "another worker's crash", want: "fail ~crashed", options: strict, play: func(s *scene) {
			inject(s, "kill:w2@1s", s.W2.ID)
			s.Kill(s.W2)
			s.Kill(s.Start("w3"))
		}},
		{name: "a crash after a pause", want: "fail ~crashed", options: strict, play: func(s *scene) { inject(s, "pause:w2@1s+1s", s.W2.ID); s.Kill(s.W2) }},
		{name: "a drop before the fault", want: "fail ~dropped", options: strict, play: func(s *scene) { drop(s); inject(s, "break:w2@1s", s.W2.ID) }},
	})
}

func TestBoltsForDeadLettersMayStayIdle(t *testing.T) {
	topology := []string{`"durable": true`, `"durable": true, "dead_letter": "dead"`, `"warmup": ["n"]`, `"warmup": ["n"], "dead": ["n"]`, `"components": [`, `"components": [
 {"id": "archive", "kind": "bolt", "tasks": [5], "streams": {}, "inputs": [{"from": "format", "stream": "default", "grouping": "none"}]},
 {"id": "format", "kind": "bolt", "tasks": [6], "streams": {"default": ["n"]}, "inputs": [{"from": "source", "stream": "dead", "grouping": "none"}]},`}
	alive := func(s *scene) {
		s.Place([]int{spout, near}, []int{far, sink, 5, 6}, s.W1, s.W2)
		goodTree(s, "1", far)
	}
	deny := options{Deny: []string{"starved"}}
	checkAll(t, []story{
		{name: "no dead letter", want: "pass", topology: topology, options: deny, play: alive},
		{name: "a dead letter that goes no further", want: "fail ~starved", topology: topology, options: deny, play: func(s *scene) {
			alive(s)
			letter := s.Root("2", 6).Set("stream", "dead")
			s.W1.Settle(letter, "acked", s.W2.Ack(s.W2.Transfer(letter, 6)))
		}},
		{name: "an ordinary stream", want: "fail ~starved", topology: topology[2:], options: deny, play: alive},
	})
}

func TestWorkThatGoesNowhereAndStrays(t *testing.T) {
	note := func(op string) func(*scene) {
		return func(s *scene) { s.W2.Record(op, nil).Set("task", far).Set("reason", "a heartbeat") }
	}
	deny := options{Deny: []string{"starved"}}
	checkAll(t, []story{
		{name: "a bolt gets nothing", want: "fail ~starved", options: deny, play: func(*scene) {}},
		{name: "every bolt gets something", want: "pass", options: deny, play: func(s *scene) { goodTree(s, "1", far) }},
		{name: "a gap may hide what it got", want: "inconclusive", options: deny, play: gap},
		{name: "a stream without subscribers", want: "pass", topology: []string{`"warmup": ["n"]`, `"warmup": ["n"], "idle": []`},
			play: func(s *scene) { s.W1.Settle(s.Root("1").Set("stream", "idle"), "acked") }},
		{name: "a stray answer", want: "fail !answer-once", play: note("stray_answer")},
		{name: "a stray anchor", want: "fail !anchor-order", play: note("stray_anchor")},
		{name: "a burst", want: "pass ~burst", play: note("burst")},
		{name: "a global task moved", want: "pass ~moved-state", topology: groupedBy("global"), play: func(s *scene) {
			goodTree(s, "1", near)
			s.Place([]int{spout}, []int{near, far, sink}, s.W1, s.W2)
			root := s.Root("2", near)
			s.W1.Settle(root, "acked", s.W2.Ack(s.W2.Transfer(root, near)))
		}},
	})
}
