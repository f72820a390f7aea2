package assertions_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/spantest"
)

const adjusted = "This span's timestamps were adjusted by 5ms"

// join sees two messages through one tuple that is anchored to both, and returns its emit.
func join(s *scene) *span {
	a, b := s.Root("a", far), s.Root("b", far)
	inA, inB := s.W2.Transfer(a, far), s.W2.Transfer(b, far)
	emit := s.W2.Emit(far, sink).Anchor(inA, inB)
	below := deliver(s, emit, sink)
	ackA, ackB := s.W2.Ack(inA), s.W2.Ack(inB)
	s.W1.Settle(a, "acked", ackA, below)
	s.W1.Settle(b, "acked", ackB, below)
	return emit
}

// twoLevels has Far pass a message on to Sink, and lets end finish the story.
func twoLevels(end func(s *scene, root, ack, atSink *span)) func(*scene) {
	return func(s *scene) {
		root := s.Root("1", far)
		transfer := s.W2.Transfer(root, far)
		child := s.W2.Emit(far, sink).Anchor(transfer)
		ack := s.W2.Ack(transfer)
		end(s, root, ack, s.W2.Transfer(child, sink))
	}
}

func TestBolts(t *testing.T) {
	afterAck := func(s *scene) tree {
		tree := goodTree(s, "1", far)
		s.W2.Transfer(s.W2.Emit(far, sink).Anchor(tree.transfer), sink) // in no tree, so never unanswered
		return tree
	}
	twice := func(s *scene) tree {
		tree := goodTree(s, "1", far)
		s.W2.Fail(tree.transfer)
		return tree
	}
	check(t, []story{
		{name: "only the first answer counts", want: "fail !answer-once", play: func(s *scene) { twice(s) }},
		{name: "two answers to an absent transfer", want: "fail ?no-loss ?no-stray !answer-once ?sound-ack", play: func(s *scene) { s.Remove(twice(s).transfer) }},
		{name: "a dead anchor", want: "fail !anchor-order", play: func(s *scene) { afterAck(s) }},
		{name: "a dead anchor that is absent", want: "fail ?no-loss ?no-stray !anchor-order ?sound-ack", play: func(s *scene) { s.Remove(afterAck(s).transfer) }},
		{name: "allowed", want: "pass ~anchor-order", play: func(s *scene) { afterAck(s) }, options: options{Allow: []string{"anchor-order"}}},
	})
}

func TestSoundAck(t *testing.T) {
	early := twoLevels(func(s *scene, root, ack, atSink *span) { s.W1.Settle(root, "acked", ack); s.W2.Ack(atSink) })
	failIgnored := twoLevels(func(s *scene, root, ack, atSink *span) { s.W2.Fail(atSink); s.W1.Settle(root, "acked", ack) })
	failCounted := twoLevels(func(s *scene, root, ack, atSink *span) { s.W1.Settle(root, "acked", ack, s.W2.Fail(atSink)) })
	check(t, []story{
		{name: "a join", want: "pass", play: func(s *scene) { join(s) }},
		{name: "a diamond counts twice", want: "pass", topology: looped, play: func(s *scene) { diamond(s, 2) }},
		{name: "a diamond counted once", want: "fail !sound-ack", topology: looped, play: func(s *scene) { diamond(s, 1) }},
		{name: "early", want: "fail !sound-ack", play: early},
		{name: "early, beside a crash", want: "fail !sound-ack ~crashed", play: withCrash(early)},
		{name: "early, with a gap", want: "inconclusive ?sound-ack", play: withGap(early)},
		{name: "the receipt of an unacked tree", want: "fail !sound-ack", play: withGap(failIgnored)},
		{name: "another receipt", want: "fail !sound-ack", play: failCounted},
		{name: "another receipt, beside a crash", want: "inconclusive ?sound-ack ~crashed", play: withCrash(failCounted)},
		{name: "clocks: unacked", want: "fail !sound-ack", play: lacking("receipts", failIgnored)},
		{name: "clocks: unacked, beside a crash", want: "inconclusive ?sound-ack ~crashed", play: lacking("receipts", withCrash(failIgnored))},
	})
}

// diamond has one tuple anchored to two inputs of one tree, and counts its ack so many times.
func diamond(s *scene, times int) {
	root := s.Root("1", far)
	input := s.W2.Transfer(root, far)
	left := s.W2.Transfer(s.W2.Emit(far, sink).Anchor(input), sink)
	right := s.W2.Transfer(s.W2.Emit(far, sink).Anchor(input), sink)
	bottom := deliver(s, s.W2.Emit(sink, near).Anchor(left, right), near)
	s.W1.Settle(root, "acked", append(slices.Repeat([]*span{bottom}, times), s.W2.Ack(input), s.W2.Ack(left), s.W2.Ack(right))...)
}

func TestSoundFail(t *testing.T) {
	const broken = "fail !sound-fail"
	noCause := twoLevels(func(s *scene, root, _, atSink *span) { s.W2.Ack(atSink); failAndReplay(s, root) })
	timeOut := func(age time.Duration, warning string) func(*scene) {
		return twoLevels(func(s *scene, root, ack, atSink *span) {
			settle := s.W1.Settle(root, "timed_out", ack)
			settle.End, settle.JaegerWarning = root.End+age, warning
			s.W2.Fail(atSink)
			replay(s, root)
		})
	}
	hadAllAcks := twoLevels(func(s *scene, root, ack, atSink *span) {
		s.W1.Settle(root, "timed_out", ack, s.W2.Ack(atSink)).End += time.Second
		replay(s, root)
	})
	abandon := func(before, between func(*scene)) func(*scene) {
		return func(s *scene) {
			before(s)
			root := s.Root("1", far)
			deliver(s, root, far)
			between(s)
			s.W1.Settle(root, "abandoned")
			replay(s, root)
		}
	}
	nothing := func(*scene) {}
	reassign := func(s *scene) { s.Place([]int{spout, near}, []int{far, sink}, s.W1) }
	check(t, []story{
		{name: "failed below", want: "pass", play: twoLevels(func(s *scene, root, _, atSink *span) { s.W2.Fail(atSink); failAndReplay(s, root) })},
		{name: "failed by a drop", want: "pass ~dropped", play: func(s *scene) {
			root := s.Root("1", far)
			s.W1.Drop(root, far, "link")
			failAndReplay(s, root)
		}},
		{name: "failed for nothing", want: broken, play: noCause},
		{name: "failed for nothing, beside a crash", want: "inconclusive ?sound-fail ~crashed", play: withCrash(noCause)},
		{name: "just old enough", want: "pass", play: timeOut(999*time.Millisecond, "")},
		{name: "too young", want: broken, play: withGap(timeOut(999*time.Millisecond-1, ""))},
		{name: "of an adjusted age", want: "inconclusive ?sound-fail", play: timeOut(0, adjusted)},
		{name: "no timeout", want: broken, play: timeOut(time.Hour, ""), topology: noTimeout},
		{name: "the acker had all", want: broken + " ~late-acks", play: hadAllAcks},
		{name: "the acker had all, with a gap", want: "inconclusive ?sound-fail", play: withGap(hadAllAcks)},
		{name: "the acker had all, without receipts", want: "pass ~late-acks", play: lacking("receipts", hadAllAcks)},
		{name: "abandoned for nothing", want: broken, play: abandon(reassign, nothing)},
		{name: "abandoned, with a gap", want: "inconclusive ?sound-fail", play: withGap(abandon(nothing, nothing))},
		{name: "abandoned after an assign", want: "pass", play: abandon(nothing, reassign)},
		{name: "abandoned after an error", want: "pass ~task-errors", play: abandon(nothing, func(s *scene) { s.W1.Error(spout) })},
		{name: "abandoned after another's error", want: broken + " ~task-errors", play: abandon(nothing, func(s *scene) { s.W1.Error(near) })},
		{name: "abandoned to leave", want: "pass", play: func(s *scene) { abandon(nothing, nothing)(s); s.Stop(s.W1, "left") }},
	})
}

func TestAWrongReceiptNamesAnAck(t *testing.T) {
	// Each scene has a root whose bolt emits three tuples, and settles it before the last one's ack.
	for want, c := range map[string]struct {
		last    int
		counted func(acks []*span) []*span
	}{
		"had not yet counted the ack of task 4 (sink) on w2":             {sink, func(acks []*span) []*span { return acks }},
		"4 of the tree's 4 acks, among them that of task 4 (sink) on w2": {sink, func([]*span) []*span { return nil }},
		"3 of the tree's 4 acks, among them that of task 4 (sink) on w2": {sink, func(acks []*span) []*span { return acks[:1] }},
		"2 of the tree's 4 acks, among them that of task 4 (sink) on w2": {sink, func(acks []*span) []*span { return acks[1:] }},
		"by the two workers' clocks, task 4 (sink) on w2 acked only":     {sink, func([]*span) []*span { return []*span{{ID: 1 << 40}} }},
		"and task 2 (middle) on w1 acked only afterwards":                {near, func([]*span) []*span { return []*span{{ID: 1 << 40}} }},
	} {
		s := spantest.NewScene()
		root := s.Root("1", far)
		input := s.W2.Transfer(root, far)
		var acks []*span
		for range 2 {
			acks = append(acks, deliver(s, s.W2.Emit(far, sink).Anchor(input), sink))
		}
		last := host(s, c.last).Transfer(s.W2.Emit(far, c.last).Anchor(input), c.last)
		acks = append(acks, s.W2.Ack(input))
		for i, ack := range acks {
			ack.ID = 1 << (20 + i) // no two sets of these have one sum
		}
		s.W1.Settle(root, "acked", c.counted(acks)...)
		host(s, c.last).Ack(last)
		finding := rule(verify(t, s.End(), options{}).Runs[0], "sound-ack").Findings[0]
		if !strings.Contains(finding.Message, want) || len(finding.Witness) != 3 {
			t.Errorf("got %+v, want %q", finding, want)
		}
	}
}

func TestAReceiptThatMissesAPathNamesTheAck(t *testing.T) {
	s := spantest.NewScene(looped...)
	diamond(s, 1)
	const want = "every anchor that leads to the ack of task 2 (middle) on w1"
	if got := rule(verify(t, s.End(), options{}).Runs[0], "sound-ack").Findings[0].Message; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
