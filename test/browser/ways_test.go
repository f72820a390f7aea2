//go:build ci

package browser

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stormproof/stormproof/internal/spantest"
)

func inRun(id string, spans []*spantest.Span) []*spantest.Span {
	for _, span := range spans {
		span.Run = id
	}
	return spans
}

// orders sees so many messages through, and every replayed-th only at its second attempt.
func orders(n, replayed int) *spantest.Scene {
	s := spantest.NewScene()
	for i := 1; i <= n; i++ {
		if i%replayed == 0 {
			root := s.Root(fmt.Sprint("order ", i), near)
			s.W1.Fail(s.W1.Transfer(root, near))
			s.W1.Settle(root, "failed")
		}
		root := s.Root(fmt.Sprint("order ", i), near)
		s.W1.Settle(root, "acked", s.W1.Ack(s.W1.Transfer(root, near)))
	}
	return s
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do("press keys", chromedp.KeyEvent(keys))
}

func (b *tab) showsWhole(selector string) {
	b.t.Helper()
	b.holds(fmt.Sprintf(`(({top, bottom, left, right}) => top >= 0 && bottom <= innerHeight && left >= 0 && right <= innerWidth)(document.querySelector(%q).getBoundingClientRect())`, selector))
}

func TestTheAddressKeepsThePlace(t *testing.T) {
	b := open(t, slices.Concat(inRun("good", orders(3, 9).End()), inRun("bad", eventful())))
	b.sees(".tree h3", "Message plum")
	b.typeIn("#search", "apple"+kb.Enter)
	b.sees(".tree h3", "Message apple")
	b.holds(`(history.back(), true)`)
	b.sees(".tree h3", "Message plum")

	b.typeIn("#run", "p")
	b.typeIn("#search", "order 2"+kb.Enter)
	b.click(`nav [data-section="rules"]`)
	b.holds(`/^#run=good&tree=[0-9a-f]{32}&section=rules$/.test(location.hash)`)
	b.showsWhole("#rules h2")
	b.do("reload", chromedp.Reload())
	b.sees("h1", "PASS")
	b.sees(".tree h3", "Message order 2")

	for hash, want := range map[string]string{"run=0": "no run 0", "run=bad&tree=12": "no tree 12", "run=bad&finding=order.1": "no finding order.1"} {
		b.holds(fmt.Sprintf(`(location.hash = %q, true)`, hash))
		b.sees("#unknown", want)
		b.showsWhole("#unknown")
	}
}

func TestTheListGoesOnAndReplaysComeFirst(t *testing.T) {
	b := open(t, orders(9000, 12).End())
	b.sees(".tree-list li:first-child", "order 12\nattempt 1")
	b.typeIn("#filter", "Rep")
	b.sees("#trees [role=status]", "Listing 100 of 1,500 trees")
	b.click("#more-trees")
	b.sees("#trees [role=status]", "Listing 200 of")
	b.holds(`document.activeElement.innerText.startsWith("order 612")`)
}

func TestSpoutsAreToldApart(t *testing.T) {
	s := spantest.NewScene(`"components": [`, `"components": [{"id": "other", "kind": "spout", "tasks": [5], "streams": {"default": []}},`)
	s.Place([]int{spout, near, 5}, []int{spantest.Far, sink}, s.W1, s.W2)
	s.W1.Settle(s.W1.Emit(5).Message("warmup"), "acked")
	b := open(t, s.End())
	b.sees(".tree-list", "warmup\nsource")
	b.sees(".tree-list", "warmup\nother")
	b.sees(".tree h3", "Message warmup of ")
}

func TestAGuiltyTreeIsMarkedHoweverItIsReached(t *testing.T) {
	b := open(t, eventful())
	b.sees(".tree-list li:first-child", "violation")
	b.typeIn("#search", "warmup"+kb.Enter)
	b.holds(`document.querySelectorAll(".marked, .panel .callout").length === 0`)
	b.holds(`(document.getElementById("search").value = "", true)`)
	b.typeIn("#search", "plum"+kb.Enter)
	b.sees(".row.marked", "answers again")
	b.sees(".panel .callout", "answered one copy twice")
}

func TestSearchKnowsThatSpansAreMissing(t *testing.T) {
	s := spantest.NewScene()
	b := open(t, slices.DeleteFunc(s.End(), func(span *spantest.Span) bool { return span.Process == s.W1.ID }))
	b.typeIn("#search", "warmup")
	b.sees("#trees [role=status]", "may be among the spans that are missing")
}

func TestByKeyboardAlone(t *testing.T) {
	b := open(t, orders(300, 2).End())
	b.press(kb.Tab + kb.Tab + kb.Tab + kb.Tab + kb.Enter)
	b.holds(`document.activeElement.id === "trees"`)
	b.press(kb.Tab + kb.Tab + kb.Tab + kb.ArrowDown + kb.Tab + kb.Tab)
	b.holds(`document.getElementById("tree-panel").contains(document.activeElement)`)
	b.sees(".tree .text", "(queued 1 µs, in the bolt 1 µs)")
}

func TestOnAPhone(t *testing.T) {
	b := open(t, eventful())
	b.do("narrow the window", chromedp.EmulateViewport(360, 500))
	b.click("#findings .to-tree")
	b.showsWhole(".tree h3")
	b.typeIn("#search", "apple"+kb.Enter)
	b.click(".joins button")
	b.sees(".tree h3", "Message pear")
	b.showsWhole(".tree h3")
	b.click(`nav [data-section="rules"]`)
	b.showsWhole("#rules tbody .prose")
}
