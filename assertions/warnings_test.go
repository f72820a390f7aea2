package assertions_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

func untracked(s *scene) { deliver(s, s.W1.Emit(spout, far), far) }

func TestWarnings(t *testing.T) {
	loose := func(s *scene) { deliver(s, s.W1.Emit(near, sink), sink) }
	ignored := func(after func(*scene)) func(*scene) {
		return func(s *scene) {
			root := s.Root("1", far)
			s.W2.Transfer(root, far)
			s.W1.Settle(root, "timed_out").End += time.Second
			replay(s, root)
			after(s)
		}
	}
	slow := func(age time.Duration, warning string) func(*scene) {
		return func(s *scene) {
			tree := goodTree(s, "1", far)
			tree.settle.End, tree.settle.JaegerWarning = tree.root.End+age, warning
		}
	}
	moved := func(s *scene) {
		goodTree(s, "1", far).transfer.Set("key", "k")
		s.Place([]int{spout, near, far}, []int{sink}, s.W1, s.W2)
		root := s.Root("2", far)
		s.W1.Settle(root, "acked", s.W1.Ack(s.W1.Transfer(root, far).Set("key", "k")))
	}
	check(t, []story{
		{name: "untracked", want: "pass ~untracked", play: untracked},
		{name: "unanchored, by any task of the component", want: "pass ~unanchored", play: func(s *scene) { goodTree(s, "1", far); loose(s) }},
		{name: "unanchored, with no tracked input", want: "pass ~untracked", play: func(s *scene) { untracked(s); loose(s) }},
		{name: "unanswered", want: "pass ~unanswered", play: ignored(func(*scene) {})},
		{name: "unanswered, by one that left", want: "pass", play: ignored(func(s *scene) { s.Stop(s.W2, "left") })},
		{name: "unanswered, by one that crashed", want: "pass ~crashed", play: ignored(func(s *scene) { s.Kill(s.W2) })},
		{name: "unanswered, with a gap", want: "inconclusive", play: ignored(gap)},
		{name: "unanswered, before an error", want: "pass ~task-errors", play: ignored(func(s *scene) { s.W2.Error(far) })},
		{name: "unanswered, before a move", want: "pass", play: ignored(func(s *scene) { s.Place([]int{spout, near, far}, []int{sink}, s.W2) })},
		{name: "late acks", want: "pass ~late-acks", play: ignored(func(s *scene) { s.W2.Ack(s.Spans[9]) })},
		{name: "not overdue", want: "pass", play: slow(2*time.Second, "")},
		{name: "overdue", want: "pass ~overdue", play: slow(2*time.Second+1, "")},
		{name: "overdue, with no timeout", want: "pass", play: slow(time.Hour, ""), topology: noTimeout},
		{name: "overdue, by an adjusted time", want: "pass", play: slow(time.Hour, adjusted)},
		{name: "overdue, denied and adjusted", want: "inconclusive", play: slow(0, adjusted), options: options{Strict: true}},
		{name: "moved state", want: "pass ~moved-state", play: moved, topology: groupedBy("fields")},
		{name: "moved without state", want: "pass", play: moved},
	})
}

func TestOptions(t *testing.T) {
	ids := func(list ...string) []string { return list }
	check(t, []story{
		{name: "strict, no warning", want: "pass", play: func(*scene) {}, options: options{Strict: true}},
		{name: "strict", want: "fail ~untracked", play: untracked, options: options{Strict: true}},
		{name: "strict, but for one", want: "pass ~untracked", play: untracked, options: options{Strict: true, Allow: ids("untracked")}},
		{name: "denied", want: "fail ~untracked", play: withGap(untracked), options: options{Deny: ids("untracked")}},
		{name: "another denied", want: "pass ~untracked", play: untracked, options: options{Deny: ids("dropped")}},
		{name: "allowed", want: "pass ~integrity", play: corrupt, options: options{Allow: ids("integrity")}},
		{name: "allowed, and strict", want: "pass ~integrity", play: corrupt, options: options{Strict: true, Allow: ids("integrity")}},
		{name: "another allowed", want: "fail !integrity", play: corrupt, options: options{Allow: ids("order")}},
	})
}

func TestWrongOptions(t *testing.T) {
	for want, opts := range map[string]options{
		`did you mean "dropped"?`: {Deny: []string{"droped"}},
		`did you mean "no-loss"?`: {Allow: []string{"no_loss"}},
		"the warnings are":        {Deny: []string{"everything"}},
		"both --deny and --allow": {Deny: []string{"order"}, Allow: []string{"order"}},
		"negative":                {MaxSkew: -time.Second},
		"needs a worker name":     {Crashed: []string{""}},
	} {
		if _, err := assertions.Verify([]string{"unread"}, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", opts, err, want)
		}
	}
}

func TestUnmatchedCrashedNameIsNoted(t *testing.T) {
	result := verify(t, spantest.NewScene().End(), options{Crashed: []string{"w1", "W2"}})
	if len(result.Notes) != 1 || !strings.Contains(result.Notes[0], `"W2" matches no worker or process; did you mean "w2"?`) {
		t.Errorf("got the notes %q", result.Notes)
	}
}
