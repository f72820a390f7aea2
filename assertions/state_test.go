package assertions_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

var (
	ofState = []string{"state-kept", "applied-once"}

	keyedSink    = []string{`"id": "sink",`, `"id": "sink", "keyed_state": true,`}
	keyedMiddle  = []string{`"id": "middle",`, `"id": "middle", "keyed_state": true,`}
	keyedBoth    = slices.Concat(keyedSink, keyedMiddle)
	statefulSink = []string{`"id": "sink",`, `"id": "sink", "stateful": true,`}
)

// stage is a scene in which the middle bolt splits a message into words, and the sink counts them.
type stage struct {
	*scene
	// revisions has the last of each task.
	revisions map[int]int
}

func newStage(edits ...string) *stage {
	s := &stage{spantest.NewBareScene(edits...), map[int]int{}}
	s.W1.Start.Set("contract", 2)
	s.W2.Start.Set("contract", 2)
	return s
}

func (s *stage) at(on *span) *spantest.Process {
	if on.Process == s.W1.ID {
		return s.W1
	}
	return s.W2
}

// line emits an attempt at a message, and hands it to the middle bolt.
func (s *stage) line(id string) (root, transfer *span) {
	root = s.Root(id, near).Digest(1000)
	return root, s.W1.Transfer(root, near)
}

// words hands the sink an output of the anchors for each digest.
func (s *stage) words(anchors []*span, digests ...int) (transfers []*span) {
	for _, digest := range digests {
		emit := s.W1.Emit(near, sink).Digest(digest)
		if len(anchors) > 0 {
			emit.Anchor(anchors...)
		}
		transfers = append(transfers, s.W2.Transfer(emit, sink))
	}
	return transfers
}

// split is an attempt up to the sink's transfers.
func (s *stage) split(id string, digests ...int) (root *span, transfers []*span) {
	root, input := s.line(id)
	transfers = s.words([]*span{input}, digests...)
	s.W1.Ack(input)
	return root, transfers
}

func (s *stage) store(p *spantest.Process, task int) *span {
	s.revisions[task]++
	return p.Store(task, s.revisions[task])
}

func (s *stage) restore(p *spantest.Process, task, life, revision int) *span {
	s.revisions[task] = revision
	return p.Restore(task, life, revision)
}

// apply records an outcome, and stores what was applied.
func (s *stage) apply(transfer *span, outcome string) {
	if s.at(transfer).Apply(transfer, outcome); outcome == "applied" {
		s.store(s.at(transfer), taskOf(transfer))
	}
}

// answer takes an apply's outcome, which an ack follows unless it ends in "!". Or it takes "ack", "fail", or "-" for nothing.
func (s *stage) answer(transfer *span, how string) {
	switch outcome, unacked := strings.CutSuffix(how, "!"); how {
	case "-":
	case "fail":
		s.at(transfer).Fail(transfer)
	case "ack":
		s.at(transfer).Ack(transfer)
	default:
		if s.apply(transfer, outcome); !unacked {
			s.at(transfer).Ack(transfer)
		}
	}
}

// settle acks a root with the right receipt if it is fully acked, and else times it out.
func (s *stage) settle(root *span) *span {
	if receipt, fullyAcked, _ := (&naive{sound: s.Spans}).sumUp(root); fullyAcked {
		return s.W1.Settle(root, "acked").Set("receipt", receipt)
	}
	s.Now += time.Second
	return s.W1.Settle(root, "timed_out")
}

// attempt plays one, with an answer of the sink for each digest.
func (s *stage) attempt(id, answers string, digests ...int) (root *span) {
	root, transfers := s.split(id, digests...)
	for i, how := range strings.Fields(answers) {
		s.answer(transfers[i], how)
	}
	s.settle(root)
	return root
}

// through plays an attempt with a keyed middle bolt, which has this outcome.
func (s *stage) through(id, outcome, answers string, digests ...int) {
	root, input := s.line(id)
	s.apply(input, outcome)
	transfers := s.words([]*span{input}, digests...)
	s.W1.Ack(input)
	for i, how := range strings.Fields(answers) {
		s.answer(transfers[i], how)
	}
	s.settle(root)
}

// join plays an attempt at each message, of which the middle bolt makes one tuple.
func (s *stage) join(answer string, digest int, ids ...string) {
	var roots, inputs []*span
	for _, id := range ids {
		root, input := s.line(id)
		roots, inputs = append(roots, root), append(inputs, input)
	}
	s.answer(s.words(inputs, digest)[0], answer)
	for i, root := range roots {
		s.W1.Ack(inputs[i])
		s.settle(root)
	}
}

func (s *stage) moveSink() { s.Place([]int{spout, near, sink}, []int{far}, s.W1, s.W2) }

func (s *stage) restart(p *spantest.Process, task int) { p.Error(task).Set("outcome", "restarted") }

// inherit makes a task's first life go on from an earlier run.
func (s *stage) inherit(tasks ...int) {
	for _, restore := range where(s.Spans, func(r *span) bool { return isOp(r, "restore") && slices.Contains(tasks, taskOf(r)) }) {
		restore.Set("revision", 7).Digest(7).Set("outcome", "inherited")
		s.revisions[taskOf(restore)] = 7
	}
}

// stateStory is a stage on which each keyed task has begun its first life.
type stateStory struct {
	// want has the rules that are violated or unknown, as in a story, and says is part of the report.
	name, want, says string
	play             func(*stage)
	// topology is keyedSink unless it is set.
	topology []string
}

func (story stateStory) spans() []*span {
	if story.topology == nil {
		story.topology = keyedSink
	}
	s := newStage(story.topology...)
	if slices.Contains(story.topology, keyedSink[1]) {
		s.W2.Restore(sink, 1, 0)
	}
	if slices.Contains(story.topology, keyedMiddle[1]) {
		s.W1.Restore(near, 1, 0)
	}
	story.play(s)
	return s.End()
}

func checkState(t *testing.T, stories []stateStory) {
	t.Helper()
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			spans := story.spans()
			result, n := verify(t, spans, options{}), newNaive(spans)
			text := strings.Join(strings.Fields(asText(t, result)), " ")
			got := where(strings.Fields(gist(result)), func(word string) bool { return word[0] == '!' || word[0] == '?' })
			if got := cmp.Or(strings.Join(got, " "), string(result.Verdict)); got != story.want || !strings.Contains(text, story.says) || strings.Contains(text, "%!") {
				t.Errorf("got %q, want %q and %q in\n%s", got, story.want, story.says, asText(t, result))
			}
			n.judgeState()
			for _, id := range ofState {
				if mark := n.marks[id]; mark == "" && strings.Contains(story.want, id) || mark != "" && !strings.Contains(story.want, mark+id) {
					t.Errorf("the naive verifier has %q for %s", mark, id)
				}
			}
			if err := result.WriteHTML(new(bytes.Buffer)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestKeyedStateIsKept(t *testing.T) {
	one := func(s *stage) { s.attempt("1", "applied", 1) }
	checkState(t, []stateStory{
		{name: "a clean run", want: "pass", says: "state-kept 1 copy", play: one},
		{name: "a move", want: "pass", play: func(s *stage) { one(s); s.moveSink(); s.restore(s.W1, sink, 3, 1) }},
		{name: "a store of a tick", want: "pass", play: func(s *stage) { s.store(s.W2, sink); one(s) }},
		{name: "a store that failed", want: "pass", play: func(s *stage) {
			s.attempt("1", "applied!", 1)
			s.restore(s.W2, sink, 2, 0)
			one(s)
		}},
		{name: "an old owner stores long after its successor began", want: "pass", play: func(s *stage) {
			one(s)
			s.Place([]int{spout, near, sink}, []int{far}, s.W1)
			s.restore(s.W1, sink, 2, 1)
			s.store(s.W1, sink)
			s.W2.Store(sink, 2).Digest(99)
		}},
		{name: "an old owner acks what its successor lacks", want: "!state-kept !applied-once", says: "That loses 1 copy", play: func(s *stage) {
			root, transfers := s.split("1", 1)
			s.Place([]int{spout, near, sink}, []int{far}, s.W1)
			s.W1.Restore(sink, 2, 0)
			s.answer(transfers[0], "applied")
			s.settle(root)
		}},
		{name: "a tick's store is lost", want: "!state-kept", says: "had got to revision 2", play: func(s *stage) {
			one(s)
			s.store(s.W2, sink)
			s.store(s.W2, sink)
			s.restore(s.W2, sink, 2, 1)
		}},
		{name: "other content", want: "!state-kept", says: "other keys or values", play: func(s *stage) { one(s); s.restore(s.W2, sink, 2, 1).Digest(9) }},
		{name: "an unknown revision", want: "!state-kept", says: "not one that", play: func(s *stage) { one(s); s.restore(s.W2, sink, 2, 5) }},
		{name: "a first state that is not empty", want: "!state-kept", says: "not empty", play: func(s *stage) { s.Spans[len(s.Spans)-1].Digest(3); one(s) }},
		{name: "an inherited state", want: "pass", says: "what the earlier run left", play: func(s *stage) {
			s.inherit(sink)
			s.restore(s.W2, sink, 2, 7).Set("outcome", "inherited")
			one(s)
		}},
		{name: "a revision is left out", want: "!state-kept", says: "straight after", play: func(s *stage) { s.revisions[sink]++; one(s) }},
		{name: "a store without a life", want: "!state-kept", says: "without having restored", play: func(s *stage) { one(s); s.moveSink(); s.store(s.W1, sink) }},
		{name: "an ack without an apply", want: "!state-kept !applied-once", says: "no record of what", play: func(s *stage) { s.attempt("1", "ack", 1) }},
		{name: "an ack without a store", want: "!state-kept !applied-once", says: "never stored", play: func(s *stage) {
			root, transfers := s.split("1", 1)
			s.W2.Apply(transfers[0], "applied")
			s.W2.Ack(transfers[0])
			s.settle(root)
		}},
		{name: "an ack before its store", want: "!state-kept", says: "before it stored", play: func(s *stage) {
			root, transfers := s.split("1", 1)
			s.W2.Apply(transfers[0], "applied")
			s.W2.Ack(transfers[0])
			s.store(s.W2, sink)
			s.settle(root)
			s.attempt("2", "applied", 1)
		}},
		{name: "another folder, with work done", want: "!state-kept !applied-once", says: "do not share a folder", play: func(s *stage) {
			one(s)
			s.moveSink()
			s.restore(s.W1, sink, 1, 0)
		}},
		{name: "another folder, with no work done", want: "?state-kept", says: "the same folder", play: func(s *stage) { s.restore(s.W2, sink, 1, 0); one(s) }},
		{name: "missing evidence proves nothing", want: "?state-kept ?applied-once", play: func(s *stage) { gap(s.scene); s.attempt("1", "ack", 1) }},
		{name: "a restore in the wrong worker", want: "!placement", play: func(s *stage) { one(s); s.restore(s.W1, sink, 2, 1) }},
		{name: "an apply without a transfer", want: "!no-stray", play: func(s *stage) {
			one(s)
			s.W2.Record("apply", nil).Set("task", sink).Set("outcome", "repeated")
		}},
	})
}

func TestKeyedStateHasEachTupleOnce(t *testing.T) {
	deadLetters := slices.Concat(keyedSink, []string{`"durable": true`, `"durable": true, "dead_letter": "dead"`, `"warmup": ["n"]`, `"warmup": ["n"], "dead": ["n"]`})
	deadLetter := func(s *stage) { s.settle(s.Root("1").Set("stream", "dead")) }
	straggle := func(s *stage, between func(first *span)) {
		root, transfers := s.split("1", 1)
		s.settle(root)
		between(root)
		s.answer(transfers[0], "stale")
	}
	opaque := func(s *stage) {
		for _, emit := range where(s.Spans, func(e *span) bool { return isOp(e, "emit") && taskOf(e) == near }) {
			emit.Set("opaque", 1)
		}
	}
	untracked := func(s *stage, how string) {
		s.answer(s.W2.Transfer(s.W1.Emit(spout, sink).Set("stream", "warmup"), sink), how)
	}
	unanchored := func(s *stage, answer string) {
		root, input := s.line("1")
		s.answer(s.words(nil, 1)[0], "applied")
		s.answer(input, answer)
		s.settle(root)
	}
	checkState(t, []stateStory{
		{name: "a replay in part", want: "pass", says: "1 by middle and 1 by sink", play: func(s *stage) {
			s.attempt("1", "applied fail", 1, 1)
			s.attempt("1", "repeated applied", 1, 1)
		}},
		{name: "a repeat is not handled", want: "pass", says: "once: 1 by middle.", play: func(s *stage) { s.attempt("1", "applied!", 1); s.store(s.W2, sink); s.attempt("1", "repeated", 1) }},
		{name: "twice", want: "!applied-once", says: "has a tuple 2 times, where attempt 2 sent it 1 time", play: func(s *stage) {
			s.attempt("1", "applied fail", 1, 2)
			s.attempt("1", "applied applied", 1, 2)
		}},
		{name: "two equal words are taken for one", want: "!applied-once", says: "1 time, where attempt 1 sent it 2 times", play: func(s *stage) { s.attempt("1", "applied repeated", 1, 1) }},
		{name: "a repeat of what was never stored", want: "!applied-once", play: func(s *stage) {
			s.attempt("1", "applied!", 1)
			s.restore(s.W2, sink, 2, 0)
			s.attempt("1", "repeated", 1)
		}},
		{name: "one copy twice", want: "!applied-once", says: "applied one copy", play: func(s *stage) {
			root, transfers := s.split("1", 1)
			s.W2.Apply(transfers[0], "applied")
			s.answer(transfers[0], "applied")
			s.settle(root)
		}},
		{name: "a repeat of a store in doubt", want: "?applied-once", says: "unless its last store", play: func(s *stage) { s.attempt("1", "applied!", 1); s.attempt("1", "repeated", 1) }},
		{name: "a surplus in a store in doubt", want: "?applied-once", says: "if its last store", play: func(s *stage) { s.attempt("1", "applied", 1); s.attempt("1", "applied!", 1) }},
		{name: "under all, one task twice and one never", want: "!applied-once", topology: slices.Concat(keyedMiddle, groupedBy("all")), play: func(s *stage) {
			s.W2.Restore(far, 1, 0)
			for _, answers := range [][2]string{{"applied", "fail"}, {"applied", "repeated"}} {
				root := s.Root("1", near, far).Digest(1)
				s.answer(s.W1.Transfer(root, near), answers[0])
				s.answer(s.W2.Transfer(root, far), answers[1])
				s.settle(root)
			}
		}},

		{name: "a straggler is stale", want: "pass", play: func(s *stage) { straggle(s, func(*span) { s.attempt("1", "applied", 1) }) }},
		{name: "a stale tree is no yardstick", want: "pass", topology: keyedBoth, play: func(s *stage) { s.through("1", "applied", "applied", 1); s.through("1", "stale", "") }},
		{name: "stale too soon", want: "!applied-once !nothing-lost", says: "no attempt had finished", play: func(s *stage) { s.attempt("1", "stale", 1) }},
		{name: "a stale ack does not make good what was given up", want: "!nothing-lost", play: func(s *stage) { straggle(s, func(root *span) { s.W1.GiveUp(root) }) }},
		{name: "nor what was rejected", want: "pass", says: "0 messages done, 1 rejected", topology: deadLetters, play: func(s *stage) { straggle(s, func(*span) { deadLetter(s) }) }},
		{name: "a dead letter is applied in part", want: "pass", topology: deadLetters, play: func(s *stage) { s.attempt("1", "applied fail", 1, 2); deadLetter(s) }},
		{name: "a dead letter was applied twice", want: "!applied-once", topology: deadLetters, play: func(s *stage) {
			s.attempt("1", "applied fail", 1, 2)
			s.attempt("1", "applied fail", 1, 2)
			deadLetter(s)
		}},

		{name: "outputs are sent again", want: "pass", topology: keyedBoth, play: func(s *stage) { s.through("1", "applied", "fail", 1); s.through("1", "repeated", "applied", 1) }},
		{name: "outputs are not sent again", want: "!applied-once", says: "and not again", topology: keyedMiddle, play: func(s *stage) {
			s.through("1", "applied", "fail", 1)
			s.through("1", "repeated", "")
		}},

		{name: "inherited", want: "pass", says: "assumed that an earlier run applied", play: func(s *stage) {
			s.inherit(sink)
			s.attempt("1", "inherited fail", 1, 1)
			s.attempt("1", "inherited applied", 1, 1)
		}},
		{name: "what was inherited came again", want: "pass", play: func(s *stage) { s.inheritAndSay("awaiting", "matched") }},
		{name: "what was inherited is awaited", want: "?applied-once", says: "have not come again", play: func(s *stage) { s.inheritAndSay("awaiting") }},
		{name: "what was inherited is unmatched", want: "?applied-once", says: "may count twice", play: func(s *stage) { s.inheritAndSay("matched", "unmatched") }},
		{name: "inherited, and applied too", want: "!applied-once", play: func(s *stage) { s.inherit(sink); s.attempt("1", "inherited!", 1); s.attempt("1", "applied", 1) }},
		{name: "inherited by a new state", want: "!applied-once", says: "is not an earlier run's", play: func(s *stage) { s.attempt("1", "inherited", 1) }},
		{name: "cut short by an earlier run", want: "pass", topology: keyedBoth, play: func(s *stage) { s.inherit(near, sink); s.through("1", "inherited", "") }},
		{name: "cut short above a new state", want: "?applied-once", topology: keyedBoth, play: func(s *stage) { s.inherit(near); s.through("1", "inherited", "") }},

		{name: "outputs vary, and both count", want: "?applied-once", says: "sent different tuples", play: func(s *stage) {
			s.attempt("1", "applied fail", 1, 2)
			s.attempt("1", "applied applied", 3, 4)
		}},
		{name: "outputs vary, and the last count", want: "pass", play: func(s *stage) { s.attempt("1", "fail", 1); s.attempt("1", "applied", 2) }},
		{name: "two acked trees disagree", want: "?applied-once", play: func(s *stage) { s.attempt("1", "applied", 1); s.attempt("1", "repeated", 2) }},
		{name: "a clean join", want: "pass", play: func(s *stage) { s.join("applied", 1, "1", "2") }},
		{name: "a join that comes out the same", want: "pass", play: func(s *stage) { s.join("applied!", 1, "1", "2"); s.store(s.W2, sink); s.join("repeated", 1, "1", "2") }},
		{name: "a join with another partner", want: "?applied-once", says: "from a join", play: func(s *stage) {
			s.join("applied", 1, "1", "2")
			s.join("applied", 1, "1", "3")
		}},
		{name: "a join of two attempts", want: "?applied-once", play: func(s *stage) { s.join("applied", 1, "1", "1") }},
		{name: "opaque, with no replay", want: "pass", play: func(s *stage) { s.attempt("1", "applied", 1); opaque(s) }},
		{name: "opaque, and repeated", want: "?applied-once", says: "leaves out values", play: func(s *stage) {
			s.attempt("1", "applied", 1)
			s.attempt("1", "repeated", 1)
			opaque(s)
		}},
		{name: "look-alikes", want: "?applied-once", says: "may be one", topology: slices.Concat(keyedSink, notDurable), play: func(s *stage) {
			s.attempt("1", "applied", 1)
			s.attempt("1", "applied", 1)
		}},
		{name: "a fresh id after a late ack", want: "?applied-once", topology: slices.Concat(keyedSink, ownReplay), play: func(s *stage) {
			root, transfers := s.split("1", 1)
			s.settle(root)
			s.answer(transfers[0], "applied")
			s.attempt("2", "applied", 1)
		}},

		{name: "untracked, beside a replay", want: "pass", play: func(s *stage) { untracked(s, "applied"); s.attempt("1", "fail", 1); s.attempt("1", "applied", 1) }},
		{name: "untracked, and passed over", want: "!applied-once", says: "outside every tree", play: func(s *stage) { untracked(s, "repeated") }},
		{name: "unanchored", want: "pass", play: func(s *stage) { unanchored(s, "ack") }},
		{name: "unanchored, after a replay", want: "?applied-once", says: "may have sent some twice", play: func(s *stage) { unanchored(s, "fail"); unanchored(s, "ack") }},
		{name: "unanchored, from a second life", want: "?applied-once", topology: keyedBoth, play: func(s *stage) { unanchored(s, "applied"); s.restore(s.W1, near, 2, 1) }},
	})
}

func TestABoltsOwnState(t *testing.T) {
	one := func(s *stage) { s.attempt("1", "ack", 1) }
	stories := []stateStory{
		{name: "a clean run", want: "pass", play: one},
		{name: "restarted", want: "!state-kept", says: "The bolt is at fault", play: func(s *stage) { one(s); s.restart(s.W2, sink) }},
		{name: "restarted before any work", want: "pass", play: func(s *stage) { s.restart(s.W2, sink); one(s) }},
		{name: "an error that it outlives", want: "pass", play: func(s *stage) { one(s); s.W2.Error(sink).Set("outcome", "continued") }},
		{name: "moved away and back", want: "!state-kept", says: "it was moved", play: func(s *stage) {
			one(s)
			s.moveSink()
			s.Place([]int{spout, near}, []int{far, sink}, s.W1, s.W2)
		}},
		{name: "in two workers at once", want: "!state-kept", says: "from nothing on w1", play: func(s *stage) {
			one(s)
			s.Place([]int{spout, near, sink}, []int{far}, s.W1)
			root := s.Root("2", sink).Set("stream", "warmup")
			s.W1.Settle(root, "acked", s.W1.Ack(s.W1.Transfer(root, sink)))
		}},
		{name: "crashed", want: "!state-kept", says: "the run went on", play: func(s *stage) { one(s); s.Kill(s.W2); s.Place([]int{spout, near, far, sink}, nil, s.W1) }},
		{name: "crashed at the end", want: "?state-kept", play: func(s *stage) { one(s); s.Kill(s.W2) }},
		{name: "restarted after an untracked tuple", want: "!state-kept ?nothing-open", play: func(s *stage) {
			s.W2.Transfer(s.W1.Emit(spout, sink).Set("stream", "warmup"), sink)
			s.restart(s.W2, sink)
		}},
		{name: "acked twice", want: "!applied-once", says: "acked tuples of two attempts", play: func(s *stage) { s.attempt("1", "ack fail", 1, 2); s.attempt("1", "ack ack", 1, 2) }},
		{name: "failed, then acked", want: "?applied-once", play: func(s *stage) { s.attempt("1", "fail", 1); one(s) }},
		{name: "a replay of what never got to it", want: "pass", play: func(s *stage) {
			root, input := s.line("1")
			s.W1.Fail(input)
			s.settle(root)
			one(s)
		}},
		{name: "look-alikes", want: "?applied-once", topology: notDurable, play: func(s *stage) { one(s); one(s) }},
	}
	for i := range stories {
		stories[i].topology = slices.Concat(stories[i].topology, statefulSink)
	}
	checkState(t, stories)
}

func TestStateIsJudgedOnlyWhereItIsDeclared(t *testing.T) {
	for _, flags := range [][]string{nil, statefulSink, keyedSink} {
		s := newStage(slices.Concat(flags, []string{`"warmup", "grouping": "none"`, `"warmup", "grouping": "global"`})...)
		for _, p := range []*spantest.Process{s.W2, s.W1} {
			p.Transfer(s.W1.Emit(spout, sink).Set("stream", "warmup"), sink)
			s.moveSink()
		}
		text := asJSON(t, verify(t, s.End(), options{}))
		if declared := flags != nil; strings.Contains(text, "moved-state") == declared || strings.Contains(text, "state-kept") != declared {
			t.Errorf("with %q:\n%s", flags, text)
		}
	}
}

func (s *stage) inheritAndSay(outcomes ...string) {
	s.inherit(sink)
	for _, outcome := range outcomes {
		s.store(s.W2, sink).Set("outcome", outcome)
	}
	s.attempt("1", "applied", 1)
}

func TestSpansOfStateNeedTheirAttributes(t *testing.T) {
	story := stateStory{play: func(s *stage) { s.inherit(sink); s.attempt("1", "applied", 1) }}
	for i, original := range story.spans() {
		for name := range original.Attributes {
			if !isOp(original, "restore", "apply", "store") {
				break
			}
			for want, value := range map[string]any{"fail !well-formed": []int{7}, "inconclusive": nil} {
				spans := story.spans()
				if spans[i].Set(name, value); value == nil && name == "outcome" && isOp(original, "restore") {
					want = "fail !state-kept" // alone, it leaves no sign
				}
				if got := gist(verify(t, spans, options{})); !strings.HasPrefix(got, want) || strings.Count(got, "!") > 1 {
					t.Errorf("%s with %s = %v: got %q, want %q", original.Attributes["op"], name, value, got, want)
				}
			}
		}
	}
}

func TestTreesShowWhatWasApplied(t *testing.T) {
	spans := stateStory{play: func(s *stage) {
		s.attempt("1", "applied applied!", 1, 2)
		s.restore(s.W2, sink, 2, 1)
		s.attempt("1", "repeated applied", 1, 2)
	}}.spans()
	var text strings.Builder
	if err := verify(t, spans, options{}).WriteTrees(&text, assertions.TreeQuery{Message: "1"}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"applies it → revision 1\n", "revision 2: the task went on without it", "passes over it → repeated"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in\n%s", want, &text)
		}
	}
}

func TestATreeThatIsCutShortStillReaches(t *testing.T) {
	spans := stateStory{topology: keyedMiddle, play: func(s *stage) {
		s.inherit(near)
		s.through("1", "inherited", "")
		s.through("2", "applied", "ack", 1)
		s.through("2", "stale", "")
	}}.spans()
	expect, err := assertions.ParseExpectations("expect", []byte("[{every: message, reaches: sink}]"))
	if err != nil {
		t.Fatal(err)
	}
	if got := verify(t, spans, options{Expect: expect}).Runs[0].Expectations[0]; got.Verdict != assertions.Pass || got.Found != "1 of 2 messages did; 1 left to an earlier run" {
		t.Errorf("got %+v", got)
	}
}

func TestJoinsTooWideToCompareAreUnknown(t *testing.T) {
	s := newStage(slices.Concat(keyedMiddle, looped)...)
	s.W1.Restore(near, 1, 0)
	var inputs []*span
	for i := range 3000 {
		inputs = append(inputs, s.W2.Transfer(s.Root(fmt.Sprint(i/2), sink).Set("stream", "warmup").Digest(1), sink))
	}
	joined := s.W1.Transfer(s.W2.Emit(sink, near).Anchor(inputs...), near)
	s.words([]*span{joined}, make([]int, 1000)...)
	findings := rule(verify(t, s.End(), options{}).Runs[0], "applied-once").Findings
	if len(findings) == 0 || findings[0].Doubt == "" || !strings.Contains(findings[0].Message, "too many tuples") {
		t.Errorf("got %+v", findings)
	}
}

func TestKeyedStateIsAdvisedOnlyWhereThereIsAny(t *testing.T) {
	for _, lacks := range []string{"receipts", "routing"} {
		s := newStage(statefulSink...)
		lacking(lacks, func(*scene) {
			s.attempt("1", "ack fail", 1, 2)
			s.moveSink()
			s.attempt("1", "ack ack", 1, 2)
		})(s.scene)
		text := asJSON(t, verify(t, s.End(), options{}))
		for _, advice := range []string{"would survive that", "would count them once"} {
			if strings.Contains(text, advice) == (lacks == "routing") {
				t.Errorf("%q, without %s:\n%s", advice, lacks, text)
			}
		}
	}
}
