//go:build ci

package browser

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stormproof/stormproof/internal/spantest"
)

const (
	spout = spantest.Spout
	near  = spantest.Near
	sink  = spantest.Sink
)

// eventful has a join of "apple" and "pear" whose tuple fails, a replay of
// each, and a copy of "plum" that is acked twice.
func eventful() []*spantest.Span {
	s := spantest.NewScene()
	apple, pear := s.Root("apple", near), s.Root("pear", near)
	first, second := s.W1.Transfer(apple, near), s.W1.Transfer(pear, near)
	joined := s.W1.Emit(near, sink).Anchor(first, second)
	s.W1.Ack(first)
	s.W1.Ack(second)
	s.W2.Fail(s.W2.Transfer(joined, sink))
	s.W1.Settle(apple, "failed")
	s.W1.Settle(pear, "failed")
	var last *spantest.Span
	for _, id := range []string{"apple", "pear", "plum"} {
		root := s.Root(id, near)
		last = s.W1.Transfer(root, near)
		s.W1.Settle(root, "acked", s.W1.Ack(last))
	}
	s.W1.Ack(last)
	return s.End()
}

func TestFromAFindingToItsTreeAndAcrossReplaysAndJoins(t *testing.T) {
	b := open(t, eventful())
	b.sees("#verdict", "1 violation of answer-once")
	b.sees("#verdict .claim", "4 messages done, 0 lost, 0 open. Handled more than once: 2 by middle.")
	b.sees("#rules", "switches the limit off")

	b.click("#findings .to-tree")
	b.sees(".tree h3", "Message plum")
	b.sees(".row.marked", "answers again")
	b.holds(`document.querySelector(".row.marked").getBoundingClientRect().bottom <= innerHeight`)

	b.typeIn("#search", "apple"+kb.Enter)
	b.sees(".tree h3", "Message apple, attempt 1 of 2")
	b.sees(".tree", "fail: no")

	b.click(".joins button")
	b.sees(".tree h3", "Message pear, attempt 1 of 2")
	b.sees(".joins", "apple")

	b.typeIn(".attempts button", kb.Enter)
	b.sees(".tree h3", "Message pear, attempt 2 of 2 acked")
	b.sees(".tree", "It is a replay, because attempt 1 failed")

	b.holds(`(history.back(), true)`)
	b.sees(".tree h3", "Message pear, attempt 1 of 2")

	b.do("narrow the window", chromedp.EmulateViewport(360, 700))
	b.holds(`innerWidth === 360 && document.documentElement.scrollWidth <= innerWidth`)
}

func TestATreeThatIsLeftOutHasItsCommand(t *testing.T) {
	s := spantest.NewScene()
	for i := range 6000 {
		root := s.Root(fmt.Sprint("order ", i), near)
		s.W1.Settle(root, "acked", s.W1.Ack(s.W1.Transfer(root, near)))
	}
	b := open(t, s.End())
	b.sees("#trees", "of 6,001 trees are here")
	b.typeIn("#search", "order 5999")
	b.sees("#trees", "verify tree --message 'order 5999' PATH")
}

func TestSeveralRunsOpenOnTheWorst(t *testing.T) {
	spans := spantest.NewScene().End()
	for _, span := range spans {
		span.Run = "a-good-run"
	}
	b := open(t, slices.Concat(spans, eventful()))
	b.sees("h1", "FAIL")
	b.typeIn("#run", "p")
	b.sees("h1", "PASS")
	b.sees("#verdict", "a-good-run")
}

func TestTextFromATraceStaysText(t *testing.T) {
	const markup = `</script><!--<img src=x.png onerror="planted=1">'{{data}}`
	const hostile = markup + "\x1b\u2028\u202e"
	name, err := json.Marshal(hostile)
	if err != nil {
		t.Fatal(err)
	}
	s := spantest.NewScene(`"scene"`, string(name), `"middle"`, string(name))
	root := s.Root(hostile, near).Set("values", hostile)
	transfer := s.W1.Transfer(root, near)
	s.W1.Fail(transfer).Set("reason", hostile)
	s.W1.Ack(transfer)
	s.W1.Settle(root, "failed")
	s.W1.Record("fault", nil).Set("reason", hostile)
	s.W1.Error(spout).Set("reason", hostile)

	b := open(t, s.End())
	b.click("#findings .to-tree")
	for _, place := range []string{"h1", ".tree h3", ".tree code", ".tree .result", ".faults"} {
		b.sees(place, markup+`\u{1b}\u{2028}\u{202e}`)
	}
	b.holds(`!("planted" in window) && document.images.length === 0 && document.scripts.length === 2`)
	b.holds(`!/[\x1b\u2028\u202e]/.test(document.getElementById("report").textContent + document.title)`)
}
