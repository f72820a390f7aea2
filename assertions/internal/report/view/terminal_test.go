package view_test

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/spantest"
)

func draw(t *testing.T, spans []*span, q query) string {
	t.Helper()
	var out strings.Builder
	if err := verify(t, spans).WriteTrees(&out, q); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAMessageIsDrawnAcrossJoinsAndReplays(t *testing.T) {
	const want = `Run run-1: 3 messages. Times count from the top of each tree.

Message "a", attempt 1 of 2: failed after 9µs
      +0µs  source (task 1) on w1 emits [1]
      +2µs  ├─ middle (task 2) on w1 gets it locally → ack after 3µs
      +4µs  │  └─ middle (task 2) on w1 joins 2 tuples and emits
            │     │  also in message "b" attempt 1
      +7µs  │     └─ sink (task 4) on w2 gets it over TCP → fail after 1µs: no
      +9µs  └─ source (task 1) on w1 settles → failed

Message "a", attempt 2 of 2: acked after 3µs
It is a replay, because attempt 1 failed: task 4 (sink) on w2 failed its copy.
      +0µs  source (task 1) on w1 emits
      +1µs  ├─ middle (task 3) on w2 gets it over TCP → ack after 1µs
      +3µs  └─ source (task 1) on w1 settles → acked
`
	text := draw(t, joinAndReplay(), query{Message: "a"})
	traces := regexp.MustCompile(` \(trace (\w+)\)`)
	if got := traces.ReplaceAllString(text, ""); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	for _, match := range traces.FindAllStringSubmatch(text, -1) {
		typed := strings.ToUpper(strings.TrimLeft(match[1], "0"))
		if got := draw(t, joinAndReplay(), query{Trace: typed}); got != text {
			t.Errorf("trace %s gives:\n%s", typed, got)
		}
	}
}

func TestWithoutAQueryAFewTreesAreDrawn(t *testing.T) {
	contains(t, draw(t, joinAndReplay(), query{}), `Message "a"`, `Message "warmup"`, "verify tree --message ID")
	contains(t, draw(t, diamonds(70), query{}), "cut after", "verify tree --message deep PATH")
}

func TestASharedSubtreeIsDrawnOnce(t *testing.T) {
	text := draw(t, diamonds(70), query{Message: "deep"})
	if got := strings.Count(text, "(drawn above)"); got != 70 {
		t.Errorf("%d subtrees refer to an earlier row, want 70", got)
	}
	contains(t, text, "[depth 141]", "answers again", "no transfer or drop recorded")
}

func TestATreeWithoutItsRootIsFoundByTrace(t *testing.T) {
	s := spantest.NewScene()
	root := s.Root("gone", near)
	s.W1.Ack(s.W1.Transfer(root, near))
	s.Remove(root)
	text := draw(t, s.End(), query{Trace: fmt.Sprintf("%x", root.Trace)})
	contains(t, text, "whose top is absent", "gets it locally → ack")
}

func TestNothingFoundIsAnError(t *testing.T) {
	for q, want := range map[query]string{
		{Message: "c"}:             `no message has the id "c"; the ids here look like "warmup"`,
		{Trace: "12"}:              "no tree begins in trace 00000000000000000000000000000012",
		{Trace: "xyz"}:             `"xyz" is no trace id`,
		{Message: "a", Trace: "1"}: `message "a" has no attempt in trace`,
	} {
		err := verify(t, joinAndReplay()).WriteTrees(io.Discard, q)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestTextStaysTextInTheTerminal(t *testing.T) {
	const hostile = "%s\x1b[2J\r\n\u2028\u202e"
	s := spantest.NewScene(`"middle"`, `"\u001b[31m"`)
	s.W1.Fail(s.W1.Transfer(s.Root(hostile, near).Set("values", hostile), near)).Set("reason", hostile)
	text := draw(t, s.End(), query{Message: hostile})
	if strings.ContainsAny(text, "\x1b\r\u2028\u202e") || strings.Count(text, `%s\x1b[2J\r\n\u2028\u202e`) != 3 {
		t.Errorf("got %q", text)
	}
}
