package assertions_test

import "testing"

func corrupt(s *scene) { goodTree(s, "1", far).transfer.Set("digest", "0000000000000000") }

func TestNoLoss(t *testing.T) {
	lose := func(s *scene) { s.W1.Emit(spout, far) }
	loseOneOfTwo := func(s *scene) { lose(s); s.W2.Transfer(s.W1.Emit(spout, far), far) }
	check(t, []story{
		{name: "lost", want: "fail !no-loss ~untracked", play: lose},
		{name: "with a gap", want: "inconclusive ?no-loss ~untracked", play: withGap(lose)},
		{name: "beside a crash", want: "fail !no-loss ~untracked ~crashed", play: withCrash(lose)},
		{name: "the sender crashed", want: "pass ~untracked ~crashed", play: func(s *scene) { lose(s); s.Kill(s.W1) }},
		{name: "the host crashed", want: "inconclusive ?no-loss ~untracked ~crashed", play: func(s *scene) { lose(s); s.Kill(s.W2) }},
		{name: "overtaken, and the sender crashed", want: "fail !no-loss ~untracked ~crashed", play: func(s *scene) { loseOneOfTwo(s); s.Kill(s.W1) }},
		{name: "overtaken, and the host crashed", want: "fail !no-loss ~untracked ~crashed", play: func(s *scene) { loseOneOfTwo(s); s.Kill(s.W2) }},
		{name: "overtaken, with a gap", want: "inconclusive ?no-loss ~untracked", play: withGap(loseOneOfTwo)},
		{name: "a later copy to another host", want: "pass ~untracked ~crashed", play: func(s *scene) {
			lose(s)
			s.Place([]int{spout, near, far}, []int{sink}, s.W1)
			s.W1.Transfer(s.W1.Emit(spout, far), far)
			s.Kill(s.W1)
		}},
		{name: "without drops", want: "pass ~untracked ~dropped", play: lacking("drops", loseOneOfTwo)},
		{name: "without routing", want: "fail !no-loss ~untracked", play: lacking("routing", func(s *scene) { s.W1.Start.Set("peers", []string{s.W2.ID}); lose(s) })},
		{name: "without routing or peers, a journal may be missing", want: "inconclusive ?no-loss ~untracked", play: lacking("routing", lose)},
		{name: "without routing, anyone may be the host", want: "inconclusive ?no-loss ~untracked ~crashed", play: lacking("routing", withCrash(loseOneOfTwo))},
	})
}

func TestTransfers(t *testing.T) {
	duplicate := func(s *scene) *span {
		emit := s.W1.Emit(spout, far)
		s.W2.Transfer(emit, far)
		s.W2.Transfer(emit, far)
		return emit
	}
	swapped := func(task int) func(*scene) {
		return func(s *scene) {
			first, second := s.W1.Emit(spout, task), s.W1.Emit(spout, far)
			s.W2.Transfer(second, far)
			host(s, task).Transfer(first, task)
		}
	}
	check(t, []story{
		{name: "duplicate", want: "fail !no-duplicate ~untracked", play: func(s *scene) { duplicate(s) }},
		{name: "duplicate of an absent emit", want: "fail !no-duplicate ?no-stray", play: func(s *scene) { s.Remove(duplicate(s)) }},
		{name: "corrupt", want: "fail !integrity", play: withGap(corrupt)},
		{name: "out of order", want: "fail !order ~untracked", play: withGap(swapped(far))},
		{name: "two tasks have no order", want: "pass ~untracked", play: swapped(near)},
		{name: "two hosts have no order", want: "pass ~untracked", play: func(s *scene) {
			first := s.W1.Emit(spout, far)
			s.Place([]int{spout, near, far}, []int{sink}, s.W1)
			s.W1.Transfer(s.W1.Emit(spout, far), far)
			s.W2.Transfer(first, far)
		}},
	})
}

func TestNoStray(t *testing.T) {
	const broken = "fail !no-stray ~untracked"
	sent := func(play func(s *scene, emit, transfer *span)) func(*scene) {
		return func(s *scene) {
			emit := s.W1.Emit(spout, far)
			play(s, emit, s.W2.Transfer(emit, far))
		}
	}
	fromNowhere := sent(func(s *scene, emit, _ *span) { s.W2.Transfer(emit, far).Parent++ })
	check(t, []story{
		{name: "an absent parent", want: broken, play: fromNowhere},
		{name: "an absent parent, beside a crash", want: "inconclusive ?no-stray ~untracked ~crashed", play: withCrash(fromNowhere)},
		{name: "no parent", want: broken, play: sent(func(s *scene, _, transfer *span) { s.W2.Ack(transfer).Parent = 0; s.W2.Ack(transfer).Parent = 0 })},
		{name: "a transfer for no target", want: broken, play: withGap(sent(func(s *scene, emit, _ *span) { s.W2.Ack(s.W2.Transfer(emit, sink)) }))},
		{name: "a drop for no target", want: broken + " ~dropped", play: sent(func(s *scene, emit, _ *span) { s.W1.Drop(emit, sink, "link") })},
		{name: "a transfer of a transfer", want: broken, play: sent(func(s *scene, _, transfer *span) { s.W2.Transfer(transfer, far) })},
		{name: "an ack of an emit", want: broken, play: sent(func(s *scene, emit, _ *span) { s.W1.Ack(emit) })},
		{name: "an ack by another task", want: broken, play: sent(func(s *scene, _, transfer *span) { s.W2.Ack(transfer).Set("task", sink) })},
		{name: "an ack by another process", want: "fail !placement !no-stray ~untracked", play: sent(func(s *scene, _, transfer *span) { s.W1.Ack(transfer) })},
		{name: "an ack before its transfer", want: broken, play: sent(func(s *scene, _, transfer *span) {
			s.W2.Ack(transfer).Set("seq", s.W2.Seq-1)
			transfer.Set("seq", s.W2.Seq)
		})},
		{name: "a settle of an emit that has lost its id", want: "inconclusive ?no-stray", play: sent(func(s *scene, emit, _ *span) { s.W1.Settle(emit, "acked") })},
		{name: "a give_up of an emit that has lost its id", want: "inconclusive ?no-stray ~given-up", play: sent(func(s *scene, emit, _ *span) { s.W1.GiveUp(emit) })},
		{name: "an anchor of another task", want: broken, play: sent(func(s *scene, _, transfer *span) {
			s.W2.Transfer(s.W1.Emit(near, sink).Anchor(transfer), sink)
		})},
		{name: "a link that is no transfer", want: broken, play: sent(func(s *scene, emit, transfer *span) {
			s.W2.Transfer(s.W2.Emit(far, sink).Anchor(transfer, emit), sink)
		})},
		{name: "context is not an anchor", want: "pass ~untracked", play: sent(func(s *scene, emit, _ *span) {
			s.W2.Transfer(s.W2.Emit(far, sink).Anchor(emit, s.W1.Start).Set("anchors", nil), sink)
		})},
	})
}

func TestSoundDrop(t *testing.T) {
	const sound, broken = "pass ~untracked ~dropped", "fail !sound-drop ~untracked ~dropped"
	moveFar := func(s *scene) { s.Place([]int{spout, near, far}, []int{sink}, s.W1, s.W2) }
	moveNear := func(s *scene) { s.Place([]int{spout}, []int{near, far, sink}, s.W1) }
	with := func(task int, play func(s *scene, emit *span)) func(*scene) {
		return func(s *scene) { play(s, s.W1.Emit(spout, task)) }
	}
	notMoved := with(far, func(s *scene, e *span) { s.W2.Drop(e, far, "moved") })
	check(t, []story{
		{name: "moved, by the host", want: sound, play: with(far, func(s *scene, e *span) { moveFar(s); s.W2.Drop(e, far, "moved") })},
		{name: "moved, by the sender", want: sound, play: with(far, func(s *scene, e *span) { moveFar(s); s.W1.Drop(e, far, "moved") })},
		{name: "not moved", want: broken, play: notMoved},
		{name: "not moved, with a gap", want: "inconclusive ?sound-drop ~untracked ~dropped", play: withGap(notMoved)},
		{name: "not moved, without routing", want: sound, play: lacking("routing", notMoved)},
		{name: "by a third", want: broken, play: with(near, func(s *scene, e *span) { s.W2.Drop(e, near, "stopped"); s.Stop(s.W2, "left") })},
		{name: "link, and it arrived", want: sound, play: with(far, func(s *scene, e *span) { s.W1.Drop(e, far, "link"); s.W2.Transfer(e, far) })},
		{name: "link, by the host", want: broken, play: with(far, func(s *scene, e *span) { s.W2.Drop(e, far, "link") })},
		{name: "link, within a worker", want: broken, play: with(near, func(s *scene, e *span) { s.W1.Drop(e, near, "link") })},
		{name: "stopped, and left", want: sound, play: with(far, func(s *scene, e *span) { s.W2.Drop(e, far, "stopped"); s.Stop(s.W2, "left") })},
		{name: "stopped, and killed", want: sound + " ~crashed", play: with(far, func(s *scene, e *span) { s.W2.Drop(e, far, "stopped"); s.Kill(s.W2) })},
		{name: "stopped, and drained", want: broken, play: with(far, func(s *scene, e *span) { s.W2.Drop(e, far, "stopped"); s.Stop(s.W2, "drained") })},
		{name: "by the host, after a later copy", want: broken, play: with(far, func(s *scene, e *span) {
			s.W2.Transfer(s.W1.Emit(spout, far), far)
			moveFar(s)
			s.W2.Drop(e, far, "moved")
		})},
		{name: "by the sender, after a later copy", want: sound, play: with(far, func(s *scene, e *span) {
			s.W2.Transfer(s.W1.Emit(spout, far), far)
			s.W1.Drop(e, far, "link")
		})},
		{name: "local, and transferred too", want: broken, play: with(near, func(s *scene, e *span) {
			s.W1.Transfer(e, near)
			moveNear(s)
			s.W1.Drop(e, near, "moved")
		})},
	})
}
