package view_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

const (
	near = spantest.Near
	far  = spantest.Far
	sink = spantest.Sink
)

type (
	span  = spantest.Span
	query = assertions.TreeQuery
)

func verify(t *testing.T, spans []*span) *assertions.Result {
	t.Helper()
	result, err := assertions.Verify([]string{"-"}, assertions.Options{Stdin: bytes.NewReader(spantest.JSON(spans))})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.4000s", part, text)
		}
	}
}

// joinAndReplay joins the messages "a" and "b". The sink fails the joined tuple, and both are replayed.
func joinAndReplay() []*span {
	s := spantest.NewScene()
	a, b := s.Root("a", near).Set("values", `[1]`), s.Root("b", near)
	first, second := s.W1.Transfer(a, near), s.W1.Transfer(b, near)
	joined := s.W1.Emit(near, sink).Anchor(first, second)
	s.W1.Ack(first)
	s.W1.Ack(second)
	s.W2.Fail(s.W2.Transfer(joined, sink))
	s.W1.Settle(a, "failed")
	s.W1.Settle(b, "failed")
	for _, id := range []string{"a", "b"} {
		root := s.Root(id, far)
		s.W1.Settle(root, "acked", s.W2.Ack(s.W2.Transfer(root, far)))
	}
	return s.End()
}

// diamonds has one tree with 2^n paths. Its last copy is acked twice.
func diamonds(n int) []*span {
	s := spantest.NewScene()
	emit := s.Root("deep", near, far)
	for range n {
		emit = s.W1.Emit(near, near, far).Anchor(s.W1.Transfer(emit, near), s.W1.Transfer(emit, far))
	}
	last := s.W1.Transfer(emit, far)
	s.W1.Ack(last)
	s.W1.Ack(last)
	return s.End()
}
