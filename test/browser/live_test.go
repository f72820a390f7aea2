//go:build ci

package browser

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stormproof/stormproof/assertions/live"
	"github.com/stormproof/stormproof/internal/spantest"
)

// liveRun is a scene that a served page follows.
type liveRun struct {
	*tab
	*spantest.Scene
	otlp string
	sent int
	// finish ends the judging, and then the server. vanish ends only the server.
	finish, vanish func()
}

const markup = `<img src=x onerror=alert(1)>`

func watchLive(t *testing.T) *liveRun {
	server, err := live.Serve("0")
	if err != nil {
		t.Fatal(err)
	}
	receiver, err := live.Listen("0", live.Access{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(context.Background())
	var judging sync.WaitGroup
	judging.Go(func() { _, _ = receiver.Judge(ctx, live.Config{Server: server}) }) // the page shows the outcome
	r := &liveRun{Scene: spantest.NewScene("middle", markup), otlp: receiver.URL(), vanish: server.Close}
	r.finish = sync.OnceFunc(func() {
		interrupt()
		judging.Wait()
		server.Close()
	})
	t.Cleanup(r.finish)
	r.tab = visit(t, server.URL(), server.URL()+"page.json")
	return r
}

// deliver sees a message through, acked so many times, and sends all that is new.
func (r *liveRun) deliver(id string, acks int) {
	root := r.Root(id, spantest.Far)
	transfer := r.W2.Transfer(root, spantest.Far)
	r.W1.Settle(root, "acked", r.W2.Ack(transfer))
	for range acks - 1 {
		r.W2.Ack(transfer)
	}
	r.send()
}

func (r *liveRun) send() {
	for request := range bytes.Lines(spantest.JSON(r.Spans[r.sent:])) {
		response, err := http.Post(r.otlp+"/v1/traces", "application/json", bytes.NewReader(request))
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			r.t.Fatal(response, err)
		}
	}
	r.sent = len(r.Spans)
}

func (r *liveRun) run(script string) {
	r.t.Helper()
	if _, err := chromedp.Run(r.ctx, chromedp.Evaluate[bool](script+"; true")); err != nil {
		r.t.Fatalf("%s: %v", script, err)
	}
}

func TestTheLivePageKeepsTheReadersPlace(t *testing.T) {
	r := watchLive(t)
	r.sees("#verdict", "No span of a run has come yet")
	r.deliver("apple", 1)
	r.sees("#verdict h1", "PASS SO FAR")
	r.sees("#proved", "The run goes on")
	r.sees("#pace", markup)
	r.holds(`document.querySelector("#pace path") !== null`)

	r.click("#latest-trees")
	r.typeIn("#search", "apple\r")
	r.sees(".tree h3", "Message apple")
	r.click("#timeline summary")
	r.typeIn("#search", "s")
	r.run(`getSelection().selectAllChildren(document.querySelector("#tasks td")); document.querySelector("#tasks").scrollIntoView();
		window.place = () => JSON.stringify([location.hash, history.length, String(getSelection()), Math.round(document.querySelector("#tasks").getBoundingClientRect().top / 4),
			document.querySelector("#timeline details").open, document.querySelector("#search").value, document.querySelector(".tree h3").innerText]);
		window.before = place()`)
	r.holds(`scrollY > 0 && String(getSelection()) !== "" && location.hash.includes("tree=")`)
	for i := range 3 {
		r.deliver(fmt.Sprint(i), 1)
	}
	r.sees("#pace", "5 done")
	r.holds(`place() === before`)

	r.deliver("plum", 2)
	r.sees("#verdict h1", "FAIL")
	r.holds(`document.title.startsWith("FAIL") && place() === before`)
	r.click("#findings .to-tree")
	r.sees(".row.marked", "answers again")

	r.End()
	r.send()
	r.finish()
	r.sees("#verdict .claim", "6 messages done")
	r.holds(`!document.querySelector("#proved") && document.querySelector("#stale").hidden && !document.querySelector("img")`)
}

func TestALivePageSaysWhenItIsOutOfDate(t *testing.T) {
	r := watchLive(t)
	r.deliver("apple", 1)
	r.sees("#verdict h1", "PASS SO FAR")
	r.vanish()
	r.sees("#stale", "The verifier does not answer")
	r.do("leave the page", chromedp.Navigate("data:,"))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.troubles = slices.DeleteFunc(r.troubles, func(text string) bool { return strings.Contains(text, "Failed to load resource") })
}
