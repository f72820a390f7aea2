package assertions_test

import (
	"fmt"
	"testing"
)

// sendTo emits one message and sees it through.
func sendTo(targets ...int) func(*scene) {
	return func(s *scene) {
		root := s.Root("1", targets...)
		var acks []*span
		for _, task := range targets {
			acks = append(acks, deliver(s, root, task))
		}
		s.W1.Settle(root, "acked", acks...)
	}
}

func TestFanOut(t *testing.T) {
	const broken = "fail !fan-out"
	twoDirect := []string{"shuffle", "direct", `"warmup", "grouping": "none"}`, `"warmup", "grouping": "none"}, {"from": "source", "stream": "default", "grouping": "direct"}`}
	check(t, []story{
		{name: "one task", want: "pass", play: sendTo(far)},
		{name: "no task", want: broken + " ~unrouted", play: sendTo()},
		{name: "two tasks", want: broken, play: sendTo(near, far)},
		{name: "a stranger too", want: broken, play: sendTo(far, sink)},
		{name: "whatever the evidence", want: broken + " ~unrouted", play: withGap(sendTo())},
		{name: "all", want: "pass", play: sendTo(far, near), topology: groupedBy("all")},
		{name: "all but one", want: broken, play: sendTo(far), topology: groupedBy("all")},
		{name: "custom, none", want: "pass ~unrouted", play: sendTo(), topology: groupedBy("custom")},
		{name: "custom, both", want: "pass", play: sendTo(near, far), topology: groupedBy("custom")},
		{name: "direct, none", want: "pass ~unrouted", play: sendTo(), topology: twoDirect},
		{name: "direct, one", want: "pass", play: sendTo(sink), topology: twoDirect},
		{name: "direct, one of each", want: broken, play: sendTo(far, sink), topology: twoDirect},
		{name: "undeclared stream", want: broken, play: func(s *scene) { s.W1.Settle(s.Root("1").Set("stream", "other"), "acked") }},
		{name: "unknown task", want: "fail !fan-out !placement", play: func(s *scene) { s.W1.Emit(99) }},
	})
}

func TestGrouping(t *testing.T) {
	const broken = "fail !grouping"
	keyed := func(keys string, tasks ...int) func(*scene) {
		return func(s *scene) {
			s.Place([]int{spout, near}, []int{far, sink, 5}, s.W1, s.W2)
			for i, task := range tasks {
				goodTree(s, fmt.Sprint(i), task).transfer.Set("key", keys[i:i+1])
			}
		}
	}
	partial := []string{"shuffle", "partial_key", "[3, 2]", "[3, 2, 5]"}
	check(t, []story{
		{name: "fields", want: "pass", play: keyed("aba", near, far, near), topology: groupedBy("fields")},
		{name: "fields, split", want: broken, play: withGap(keyed("aba", near, far, far)), topology: groupedBy("fields")},
		{name: "one key in two subscriptions", want: "pass", topology: []string{"shuffle", "fields", `"default", "grouping": "none"`, `"default", "grouping": "fields"`},
			play: func(s *scene) {
				root := s.Root("1", far)
				first := s.W2.Transfer(root, far).Set("key", "a")
				second := s.W2.Transfer(s.W2.Emit(far, sink).Anchor(first), sink).Set("key", "a")
				s.W1.Settle(root, "acked", s.W2.Ack(first), s.W2.Ack(second))
			}},
		{name: "partial_key, two", want: "pass", play: keyed("aaaab", near, far, near, far, 5), topology: partial},
		{name: "partial_key, three", want: broken, play: keyed("aaa", near, far, 5), topology: partial},
		{name: "global, lowest", want: "pass", play: sendTo(near), topology: groupedBy("global")},
		{name: "global, other", want: broken, play: withGap(sendTo(far)), topology: groupedBy("global")},
		{name: "local", want: "pass", play: sendTo(near), topology: groupedBy("local_or_shuffle")},
		{name: "local, spilled", want: broken, play: sendTo(far), topology: groupedBy("local_or_shuffle")},
		{name: "local, spilled, with a gap", want: "inconclusive ?grouping", play: withGap(sendTo(far)), topology: groupedBy("local_or_shuffle")},
		{name: "local, none there", want: "pass", topology: groupedBy("local_or_shuffle"), play: func(s *scene) {
			s.Place([]int{spout}, []int{near, far, sink}, s.W1, s.W2)
			sendTo(far)(s)
		}},
	})
}

func TestPlacement(t *testing.T) {
	const broken = "fail !placement"
	// The sender thinks that it has the target itself.
	wrongHost := func(s *scene) { s.Place([]int{spout, near, far}, []int{sink}, s.W1); sendTo(far)(s) }
	ackWithoutTask := func(s *scene) {
		root := s.Root("1", far)
		transfer := s.W2.Transfer(root, far)
		s.Place([]int{spout, near, far}, []int{sink}, s.W2)
		s.W1.Settle(root, "acked", s.W2.Ack(transfer))
	}
	check(t, []story{
		{name: "local across workers", want: broken, play: withGap(func(s *scene) { goodTree(s, "1", far).transfer.Set("transport", "local") })},
		{name: "tcp within one", want: broken, play: func(s *scene) { goodTree(s, "1", near).transfer.Set("transport", "tcp") }},
		{name: "not the host", want: broken, play: wrongHost},
		{name: "not the host, with a gap", want: "inconclusive ?placement", play: withGap(wrongHost)},
		{name: "hosts are not checked without routing", want: "pass", play: lacking("routing", wrongHost)},
		{name: "an ack without the task", want: broken + " ~crashed", play: withCrash(ackWithoutTask)},
		{name: "own tasks are checked without routing", want: broken, play: lacking("routing", ackWithoutTask)},
		{name: "an emit without the task", want: broken, play: func(s *scene) {
			s.Place([]int{near}, []int{spout, far, sink}, s.W1)
			sendTo(far)(s)
		}},
		{name: "an emit before any assignment", want: broken + " ~unrouted", topology: groupedBy("custom"), play: func(s *scene) {
			w3 := s.Start("w3")
			w3.Settle(w3.Emit(spout).Message("1"), "acked")
			w3.Stop("left")
		}},
	})
}
