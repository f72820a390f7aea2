package live

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

func TestThePageTheResultAndTheMetrics(t *testing.T) {
	t.Parallel()
	server, err := Serve(":0")
	must(t, err)
	defer server.Close()
	get := func(path string, want ...string) answer {
		t.Helper()
		got := ask(t, http.DefaultClient, "GET", server.URL()+path, nil)
		for _, part := range want {
			if got.status != http.StatusOK || !strings.Contains(string(got.body), part) {
				t.Errorf("/%s lacks %q, with status %d:\n%.3000s", path, part, got.status, got.body)
			}
		}
		return got
	}
	w, s := newWriter(t), spantest.NewScene()
	j := follow(t, Follower{Dir: w.dir, Config: Config{Server: server}})
	get("", "<!doctype html>")

	s.W2.Ack(deliver(s, "</script>"))
	w.catchUp(s.Spans)
	j.sees(s.Spans)
	const labels = `run="run-1",topology="scene"`
	get("metrics", `stormproof_violations{rule="answer-once",`+labels+`} 1`, `stormproof_violations{rule="order",`+labels+`} 0`,
		`stormproof_verdict{`+labels+`,verdict="fail"} 1`, `stormproof_running{`+labels+`} 1`, `stormproof_component_done_total{component="source",`+labels+`} 2`)
	get("result.json", `"so_far"`, `"verdict": "fail"`)
	page := get("", `\u003c/script\u003e`, `"samples":[[`)
	if policy := page.header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || !strings.HasPrefix(server.URL(), "http://127.0.0.1:") {
		t.Errorf("%s has the policy %q", server.URL(), policy)
	}

	w.catchUp(s.End())
	j.ends(assertions.Fail)
	get("metrics", `stormproof_messages{class="done",`+labels+`} 2`, `stormproof_proof_lag_seconds{`+labels+`} 0`+"\n")
	get("page.json", `"final":true`)
	for host, want := range map[string]int{"localhost:1": 200, "[::1]:1": 200, "page.example": 403, "localhost.page.example": 403, "192.0.2.1": 403} {
		if got := ask(t, http.DefaultClient, "GET", server.URL()+"result.json", nil, "Host", host).status; got != want {
			t.Errorf("the Host %s got %d, want %d", host, got, want)
		}
	}
}

func TestADocumentIsWrittenOnlyForThoseWhoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writes := 0
		d := document{write: func(io.Writer, *assertions.Result, bool) error { writes++; return nil }}
		offer := func(times int) {
			for range times {
				time.Sleep(judgeEvery)
				synctest.Wait()
				d.offer(nil, false)
			}
		}
		if offer(10); writes != 0 {
			t.Errorf("%d writes for nobody", writes)
		}
		ctx, leave := context.WithCancel(t.Context())
		for range 50 {
			go func() {
				for ctx.Err() == nil {
					_, _ = d.next(ctx)
				}
			}()
		}
		if offer(10); writes != 5 {
			t.Errorf("%d writes in 5 seconds", writes)
		}
		leave()
		if _, err := d.next(t.Context()); !errors.Is(err, errBusy) {
			t.Errorf("with no result, a reader got %v", err)
		}
	})
}

func TestTheLagGrowsAndTheHistoryDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result := &assertions.Result{Runs: []assertions.Run{
			{ID: "proved", SoFar: &assertions.SoFar{ProvedUntil: time.Now().Add(-time.Minute), Components: []assertions.Pace{{Component: "a"}}}},
			{ID: "unproved\xff", SoFar: &assertions.SoFar{}},
			{ID: "unproved\xff", SoFar: &assertions.SoFar{}},
		}}
		var s Server
		for range 3600 {
			s.show(result, false)
			time.Sleep(time.Second)
		}
		scraped := httptest.NewRecorder()
		s.metrics.handler().ServeHTTP(scraped, httptest.NewRequest("GET", "/metrics", nil))
		for _, want := range []string{`lag_seconds{run="proved",topology=""} 3660`, "lag_seconds{run=\"unproved\uFFFD\",topology=\"\"} 3600"} {
			if !strings.Contains(scraped.Body.String(), want) {
				t.Errorf("the metrics lack %s:\n%s", want, scraped.Body)
			}
		}
		if samples := len(s.history.curves[0].Samples); samples != 601 {
			t.Errorf("the history has %d samples", samples)
		}
	})
}
