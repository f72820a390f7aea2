package assertions_test

import (
	"strings"
	"testing"
	"time"
)

// forked has the sink join the spout's tuples with the middle bolt's.
var forked = []string{`"stream": "warmup", "grouping": "none"}`, `"stream": "warmup", "grouping": "none"}, {"from": "source", "stream": "default", "grouping": "none"}`}

func TestBlameLiesWhereTheCauseIs(t *testing.T) {
	// slowBranch has the join hold one half while the middle bolt takes longer than the timeout.
	slowBranch := func(answer func(s *scene, halves ...*span)) func(*scene) {
		return func(s *scene) {
			root := s.Root("1", far, sink)
			half, input := s.W2.Transfer(root, sink), s.W2.Transfer(root, far)
			s.Now += 1100 * time.Millisecond
			s.W1.Settle(root, "timed_out")
			other := s.W2.Emit(far, sink).Anchor(input)
			s.W2.Ack(input)
			answer(s, half, s.W2.Transfer(other, sink))
		}
	}
	exception := "ValueError: record 7 has no price" + strings.Repeat(", none at all", 40)
	checkText(t, map[string]telling{
		"the slow branch, and not the join": {
			topology: forked,
			play:     slowBranch(func(s *scene, halves ...*span) { s.W2.Ack(halves[0]); s.W2.Ack(halves[1]) }),
			want:     []string{"1 tree timed out: the acks came too late: the slowest copy spent most of its time in the bolt middle"},
		},
		"the slow branch, though the join has not answered": {
			topology: forked, play: slowBranch(func(*scene, ...*span) {}),
			want: []string{"most of its time in the bolt middle"},
		},
		"the restart, and not the bolt": {
			play: func(s *scene) {
				root := s.Root("1", far)
				input := s.W2.Transfer(root, far)
				s.W2.Error(far).Set("outcome", "restarted").Set("reason", exception)
				s.W2.Fail(input).Set("outcome", "restarted")
				failAndReplay(s, root)
			},
			want: []string{"1 tree failed: the bolt middle was restarted while it held a copy", "was restarted after an error: \"" + exception},
		},
		"the spout, and not the engine": {
			topology: ownReplay, play: func(s *scene) { fail(s, send(s, spout, "a", 1)) },
			want: []string{"no later emit has the message's id or its values", "The spout is at fault, not the engine."},
		},
		"the spout that blocked, and not the bolt": {
			play: lacking("timers", func(s *scene) { root := s.Root("1", far); s.W1.Settle(root, "timed_out"); deliver(s, root, far) }),
			want: []string{"as it does when the spout source has blocked"},
		},
		"each different error": {
			play: func(s *scene) {
				for range 9 {
					s.W2.Error(far)
				}
				s.W2.Error(far).Set("reason", "IOError: disk")
			},
			want: []string{"task-errors 10 errors", "IOError: disk"},
		},
		"the abort": {
			play: func(s *scene) { s.Stop(s.W1, "aborted").Set("cause", "a second interrupt") },
			want: []string{`Likely cause: - The run was aborted: "a second interrupt".`},
		},
		"the wait in the queue": {
			play: func(s *scene) {
				root := s.Root("1", near)
				s.Now += 900 * time.Millisecond
				input := s.W1.Transfer(root, near)
				s.Now += 200 * time.Millisecond
				s.W1.Settle(root, "timed_out")
				s.W1.Ack(input)
				replay(s, root)
			},
			want: []string{"locally, after 900ms in the queue"},
		},
		"why a replay happened": {
			play: func(s *scene) { fail(s, send(s, spout, "a", 1)); s.W1.GiveUp(fail(s, send(s, spout, "a", 1))) },
			want: []string{"(attempt 2) to task 3 (middle), because attempt 1 failed: task 3 (middle) on w2 failed its copy"},
		},
		"what a crash made replay": {
			play: func(s *scene) {
				failAndReplay(s, func() *span { root := s.Root("failed", far); s.W2.Fail(s.W2.Transfer(root, far)); return root }())
				held, sent := s.Root("held", far), s.Root("sent", far)
				s.W2.Transfer(held, far)
				s.Kill(s.W2)
				s.W1.Drop(sent, far, "link")
				timeOut(s, held)
				failAndReplay(s, sent)
			},
			want: []string{`which had 2 messages sent again: "held" and "sent".`},
		},
	})
}
