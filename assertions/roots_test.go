package assertions_test

import "testing"

// failed emits a message that its bolt fails.
func failed(s *scene) (root *span) {
	root = s.Root("1", far)
	s.W2.Fail(s.W2.Transfer(root, far))
	s.W1.Settle(root, "failed")
	return root
}

func TestSettleOnce(t *testing.T) {
	twice := func(s *scene) *span {
		tree := goodTree(s, "1", far)
		s.W1.Settle(tree.root, "acked", tree.ack)
		return tree.root
	}
	never := func(s *scene) {
		root := s.Root("1", far)
		deliver(s, root, far)
		replay(s, root)
	}
	giveUpAcked := func(s *scene) { s.W1.GiveUp(goodTree(s, "1", far).root) }
	check(t, []story{
		{name: "twice", want: "fail !settle-once", play: func(s *scene) { twice(s) }},
		{name: "twice, of an absent root", want: "fail ?no-stray !settle-once", play: func(s *scene) { s.Remove(twice(s)) }},
		{name: "never", want: "fail !settle-once ~crashed", play: withCrash(never)},
		{name: "never, with a gap", want: "inconclusive ?settle-once", play: withGap(never)},
		{name: "never, and crashed", want: "pass ~crashed", play: func(s *scene) { never(s); s.Kill(s.W1) }},
		{name: "given up", want: "pass ~given-up", play: func(s *scene) { s.W1.GiveUp(failed(s)) }},
		{name: "given up though acked", want: "fail !settle-once ~given-up", play: giveUpAcked},
		{name: "given up though acked, with a gap", want: "inconclusive ?settle-once ~given-up", play: withGap(giveUpAcked)},
		{name: "given up before the settle", want: "fail !settle-once ~given-up", play: func(s *scene) {
			root := s.Root("1", far)
			s.W2.Fail(s.W2.Transfer(root, far))
			s.W1.GiveUp(root)
			s.W1.Settle(root, "failed")
		}},
	})
}

func TestMaxPending(t *testing.T) {
	twoAtOnce := func(s *scene) { join(s) }
	check(t, []story{
		{name: "one by one", want: "pass", topology: onePending, play: func(s *scene) { goodTree(s, "1", far); goodTree(s, "2", far) }},
		{name: "two at once", want: "fail !max-pending", topology: onePending, play: twoAtOnce},
		{name: "two at once, with a gap", want: "inconclusive ?max-pending", topology: onePending, play: withGap(twoAtOnce)},
		{name: "untracked do not count", want: "pass ~untracked", topology: onePending, play: func(s *scene) {
			deliver(s, s.W1.Emit(spout, far), far)
			goodTree(s, "1", far)
		}},
		{name: "one in each process", want: "pass", topology: onePending, play: func(s *scene) {
			first := s.Root("1", far)
			replayOnW2(s)
			s.W1.Settle(first, "acked", deliver(s, first, far))
		}},
	})
}

// replayOnW2 sees message 1 through on W2, which takes the spout without W1 knowing.
func replayOnW2(s *scene) {
	s.Place([]int{near}, []int{spout, far, sink}, s.W2)
	root := s.W2.Emit(spout, far).Message("1")
	s.W2.Settle(root, "acked", deliver(s, root, far))
}

func TestAtLeastOnce(t *testing.T) {
	const broken, open = "fail !at-least-once", "pass ~open-messages"
	then := func(after func(*scene)) func(*scene) {
		return func(s *scene) { failed(s); after(s) }
	}
	forgotten := then(func(*scene) {})
	takeSpout := func(s *scene) { s.Place([]int{near}, []int{spout, far, sink}, s.W1) }
	giveSpout := func(s *scene) { s.Place([]int{spout, near}, []int{far, sink}, s.W1) }
	kill := func(s *scene) { s.Kill(s.W1) }
	check(t, []story{
		{name: "forgotten", want: broken, play: forgotten},
		{name: "forgotten, with a gap", want: "inconclusive ?at-least-once", play: withGap(forgotten)},
		{name: "drained", want: open, play: then(func(s *scene) { s.Stop(s.W1, "drained"); s.Stop(s.W2, "drained") })},
		{name: "one aborted", want: open + " ~aborted", play: then(func(s *scene) { s.Stop(s.W2, "aborted") })},
		{name: "durable, replayed elsewhere", want: "pass", play: then(replayOnW2)},
		{name: "durable, crashed", want: broken + " ~crashed", play: then(kill)},
		{name: "durable, moved", want: broken, play: then(takeSpout)},
		{name: "forgetful, the same id elsewhere", want: open, topology: notDurable, play: then(replayOnW2)},
		{name: "forgetful, crashed", want: open + " ~crashed", topology: notDurable, play: then(kill)},
		{name: "forgetful, left", want: open, topology: notDurable, play: then(func(s *scene) { s.Stop(s.W1, "left") })},
		{name: "forgetful, moved and back", want: open, topology: notDurable, play: then(func(s *scene) { takeSpout(s); giveSpout(s) })},
		{name: "forgetful, kept", want: broken, topology: notDurable, play: then(giveSpout)},
		{name: "forgetful, moved before", want: broken, topology: notDurable, play: func(s *scene) { takeSpout(s); giveSpout(s); failed(s) }},
		{name: "forgetful, an error", want: "pass ~task-errors ~open-messages", topology: notDurable, play: then(func(s *scene) { s.W1.Error(spout) })},
		{name: "forgetful, an error before", want: broken + " ~task-errors", topology: notDurable, play: func(s *scene) { s.W1.Error(spout); failed(s) }},
	})
}
