//go:build ci

package browser

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// patience bounds a whole test, so that a wait for what never comes ends.
const patience = 2 * time.Minute

// tab is a report in a browser. Its test fails on any script error, breach of
// the page's policy, or request for something other than the page.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu                 sync.Mutex
	requests, troubles []string
}

func open(t *testing.T, spans []*spantest.Span) *tab {
	t.Helper()
	return visit(t, writeReport(t, spans))
}

// visit opens a page, which may request the others too.
func visit(t *testing.T, address string, others ...string) *tab {
	t.Helper()
	b := &tab{t: t, ctx: startChromium(t)}
	if err := chromedp.Listen(b.ctx, b.hear); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.requests = slices.DeleteFunc(b.requests, func(url string) bool { return slices.Contains(others, url) })
		// The page's own request shows that requests are heard.
		if len(slices.Compact(b.requests)) != 1 || b.requests[0] != address {
			t.Errorf("the page requested %q, want only itself", b.requests)
		}
		for _, trouble := range b.troubles {
			t.Error("the browser says:", trouble)
		}
	})
	b.do("open the page", chromedp.EmulateViewport(1280, 800), chromedp.Navigate(address))
	return b
}

func writeReport(t *testing.T, spans []*spantest.Span) (address string) {
	t.Helper()
	result, err := assertions.Verify([]string{"-"}, assertions.Options{Stdin: bytes.NewReader(spantest.JSON(spans))})
	if err != nil {
		t.Fatal(err)
	}
	var page bytes.Buffer
	if err := result.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, page.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: path}).String()
}

func startChromium(t *testing.T) context.Context {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("install Chromium: %v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium has no sandbox for root
	)
	ctx, stopWaiting := context.WithTimeout(context.Background(), patience)
	t.Cleanup(stopWaiting)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			b.requests = append(b.requests, e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		b.troubles = append(b.troubles, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *log.EventEntryAdded:
		b.troubles = append(b.troubles, e.Entry.Text)
	}
}

func (b *tab) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do("click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) typeIn(selector, keys string) {
	b.t.Helper()
	b.do("type in "+selector, chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// sees waits until an element that matches the selector shows the text.
func (b *tab) sees(selector, text string) {
	b.t.Helper()
	const shows = `(selector, text) => [...document.querySelectorAll(selector)].some((e) => e.innerText.includes(text))`
	if _, err := chromedp.Run(b.ctx, chromedp.PollFunction[bool](shows, chromedp.WithPollingArgs(selector, text))); err != nil {
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q)?.innerText ?? "nothing"`, selector)))
		b.t.Fatalf("%s does not show %q (%v), but:\n%s", selector, text, err, shown)
	}
}

// holds waits until a JavaScript expression is true.
func (b *tab) holds(expression string) {
	b.t.Helper()
	if _, err := chromedp.Run(b.ctx, chromedp.Poll[bool](expression)); err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
}
