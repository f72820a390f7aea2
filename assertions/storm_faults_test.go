package assertions_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/spantest"
)

// telling is a scene and the phrases that its report must have.
type telling struct {
	play     func(*scene)
	topology []string
	want     []string
}

func checkText(t *testing.T, tellings map[string]telling) {
	t.Helper()
	for name, c := range tellings {
		t.Run(name, func(t *testing.T) {
			s := spantest.NewScene(c.topology...)
			c.play(s)
			text := asText(t, verify(t, s.End(), options{}))
			for _, want := range c.want {
				if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
					t.Errorf("no %q in\n%s", want, text)
				}
			}
		})
	}
}

func spread(toNear, toFar int) func(*scene) {
	return func(s *scene) {
		for i := range toNear + toFar {
			task := near
			if i >= toNear {
				task = far
			}
			goodTree(s, fmt.Sprint(i), task)
		}
	}
}

// Each of these was reported by a user of Storm, JStorm or streamparse.
func TestFaultsFromStormsWorldAreUnderstoodFromTheText(t *testing.T) {
	checkText(t, map[string]telling{
		"a window discards late tuples": {
			play: func(s *scene) { root := s.Root("1", far); s.W2.Transfer(root, far); timeOut(s, root) },
			want: []string{"unanswered 1 copy", "task 3 (middle) on w2 was handed a copy, and never acked", "1 tree timed out: the bolt middle was handed a copy"},
		},
		"a wrapper and its bolt both ack": {
			play: func(s *scene) { s.W2.Ack(goodTree(s, "1", far).transfer) },
			want: []string{"rule answer-once", "3. task 3 (middle) on w2 then also acked", "The bolt is at fault"},
		},
		"a bolt fails a tuple, and its library anchors to it and acks it": {
			play: func(s *scene) {
				root := s.Root("1", far)
				input := s.W2.Transfer(root, far)
				s.W2.Fail(input)
				deliver(s, s.W2.Emit(far, sink).Anchor(input), sink)
				s.W2.Ack(input)
				failAndReplay(s, root)
			},
			want: []string{"twice: fail, and then ack", "after its fail of that input", "FAIL: the run broke answer-once and anchor-order."},
		},
		"the spout's ack never runs": {
			play: untracked,
			want: []string{"untracked 1 emit", "Task 1 (source) on w1 emitted without a message id, so it hears of no ack or fail."},
		},
		"zero ackers": {
			play: func(s *scene) {
				root := s.Root("1", far)
				s.W1.Settle(root, "acked")
				s.W2.Fail(s.W2.Transfer(root, far))
			},
			want: []string{"rule sound-ack", `2. at task 1 (source) on w1, message "1" (attempt 1) was acked`, "3. task 3 (middle) on w2 failed", "The engine is at fault"},
		},
		"a pending limit does nothing": {play: untracked, topology: onePending, want: []string{"the max_pending of 1 had no effect"}},
		"the spout stalls with timeouts off": {
			play:     func(s *scene) { deliver(s, s.Root("1", far), far); s.Stop(s.W1, "drained"); s.Stop(s.W2, "drained") },
			topology: noTimeout,
			want:     []string{"open-messages 1 message", "had no outcome, although every copy was acked; timeouts are off"},
		},
		"timeout ticks pile up": {
			play: func(s *scene) {
				root := s.Root("1", far)
				s.Now += 10 * time.Millisecond
				s.W1.Settle(root, "timed_out")
				deliver(s, root, far)
				replay(s, root)
			},
			want: []string{"rule sound-fail", "timed out after only 10.001ms; the timeout is 1s", "the engine did not wait for the timeout"},
		},
		"the first expiry is put off": {
			play: func(s *scene) {
				root := s.Root("1", far)
				s.W2.Transfer(root, far)
				s.Now += 2 * time.Minute
				timeOut(s, root)
			},
			want: []string{"overdue 1 root", "waited 2m1s to hear that the tree timed out, although the timeout is 1s"},
		},
		"a backlog times trees out": {
			play: func(s *scene) { root := s.Root("1", far); timeOut(s, root); deliver(s, root, far) },
			want: []string{"late-acks 1 root", "most of its time queued for the bolt middle. Time in queues 1s, in the bolt 1µs.", "source 2 1 1"},
		},
		"equal keys reach two tasks": {
			play: func(s *scene) {
				goodTree(s, "1", near).transfer.Set("key", "k")
				goodTree(s, "2", far).transfer.Set("key", "k")
			},
			topology: groupedBy("fields"),
			want:     []string{"rule grouping", `key "k" reached task 3 (middle) on w2, and also task 2 (middle) on w1`},
		},
		"shuffle is uneven":         {play: spread(1, 9), want: []string{"middle 2 w1 0 1 1 0 1 0", "middle 3 w2 0 9 0 9 9 0"}},
		"shuffle keeps to a worker": {play: spread(5, 0), want: []string{"middle 2 w1 0 5 5 0 5 0", "middle 3 w2 0 0 0 0 0 0"}},
		"a worker crashes in a rebalance": {
			play: func(s *scene) {
				root := s.Root("1", far)
				s.Place([]int{spout, near, far, sink}, nil, s.W2)
				s.W2.Drop(root, far, "moved")
				s.Kill(s.W2)
				failAndReplay(s, root)
			},
			want: []string{"w2 (crashed)", "crashed 1 process", "w2 dropped a copy for task 3 (middle), saying that its task had moved to another worker"},
		},
		"a busy child is killed": {
			play: func(s *scene) { s.W2.Error(far).Set("reason", "no heartbeat for 30s") },
			want: []string{"task-errors 1 error", `Task 3 (middle) on w2 had an error: "no heartbeat for 30s"`},
		},
	})
}

// timeOut lets the timeout pass, and then replays the root.
func timeOut(s *scene, root *span) {
	s.Now += time.Second
	s.W1.Settle(root, "timed_out")
	replay(s, root)
}
