package jaeger

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/export"
)

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestFetchGetsEverySpanOnce(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		const roots = 2500
		for name, spacing := range map[string]int64{"spread": 1_000_333, "dense": 70, "in one microsecond": 0} {
			s := &store{version: v, traces: []storedTrace{
				{"a:1", []storedSpan{{"spout", "start", 0}}},
				{"b", []storedSpan{{"bolt", "start", 0}}},
			}}
			for i := range int64(roots) {
				at := 500 + i*spacing
				s.traces = append(s.traces, storedTrace{"a:1", []storedSpan{{"spout", "emit", at}, {"bolt", "ack", at + 300*spacing}}})
			}
			s.maxTraces = len(s.traces)
			for run, want := range map[string]int{"a:1": 2*roots + 1, "b": 1, "": 2*roots + 2} {
				if got := fetchedSpans(t, serve(t, s)+"/search?service=spout", run); got != want {
					t.Errorf("%s, run %q: got %d spans, want %d", name, run, got, want)
				}
			}
		}
	})
}

func TestFetchFromASmallStoreThatLostTheStart(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		s := &store{version: v, maxTraces: 30}
		for i := range int64(s.maxTraces) {
			s.traces = append(s.traces, storedTrace{"a", []storedSpan{{"spout", "emit", 5000 + 1000*i}}})
		}
		if got := fetchedSpans(t, strings.TrimPrefix(serve(t, s), "http://"), ""); got != s.maxTraces {
			t.Errorf("got %d spans", got)
		}
	})
}

func TestARunThatLostItsStartIsFetchedBesideAWholeOne(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		for _, left := range []string{"emit", "stop"} {
			s := &store{version: v, maxTraces: 30, traces: []storedTrace{
				{"old", []storedSpan{{"bolt", left, 5000}}},
				{"old", []storedSpan{{"bolt", "ack", 6000}}},
				{"new", []storedSpan{{"spout", "start", 7000}}},
			}}
			for run, want := range map[string]int{"": 3, "old": 2} {
				if got := fetchedSpans(t, serve(t, s), run); got != want {
					t.Errorf("with its %s left, run %q: got %d spans, want %d", left, run, got, want)
				}
			}
		}
	})
}

func fetchedSpans(t *testing.T, address, run string) (spans int) {
	var stream bytes.Buffer
	if err := Fetch(t.Context(), address, run, DefaultLookback, &stream); err != nil {
		t.Fatal(err)
	}
	if _, err := export.Read([]string{"-"}, &stream, func(*export.Span) { spans++ }); err != nil {
		t.Fatal(err)
	}
	return spans
}

func TestErrorsSayWhatIsWrong(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		ui := serve(t, &store{version: v, maxTraces: 10, traces: []storedTrace{{"there", []storedSpan{{"spout", "start", 5000}}}}})
		receiver := http.NewServeMux()
		receiver.HandleFunc("POST /v1/traces", func(http.ResponseWriter, *http.Request) {})
		hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		for address, want := range map[string]string{
			ui:            `has no run "absent" in the last 730 days (--lookback); it has "there"`,
			ui + "/wrong": "not from Jaeger's query API",
			serve(t, &store{version: v, maxTraces: 10}): "holds no run",
			serve(t, receiver):                          "is an OTLP port",
			serve(t, receiver) + "/v1/traces":           "is an OTLP port",
			serve(t, hangUp):                            giveTheUI,
			"grpc://127.0.0.1":                          "not an http or https URL",
		} {
			err := Fetch(t.Context(), strings.Replace(address, "://", "://me:secret@", 1), "absent", DefaultLookback, io.Discard)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: got %v, want %q", address, err, want)
			}
		}
	})
}

func TestLookbackBoundsTheSearch(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		address := serve(t, &store{version: v, maxTraces: 10, traces: []storedTrace{{"old", []storedSpan{{"spout", "start", -int64(100 * 24 * time.Hour)}}}}})
		if err := Fetch(t.Context(), address, "old", 720*time.Hour, io.Discard); err == nil || !strings.Contains(err.Error(), "--lookback") {
			t.Errorf("got %v", err)
		}
		if err := Fetch(t.Context(), address, "old", DefaultLookback, io.Discard); err != nil {
			t.Error(err)
		}
	})
}

func TestNoSearchSpansYears(t *testing.T) {
	now := time.Now()
	periods := periodsBetween(now.Add(-DefaultLookback), now)
	for i, p := range periods {
		if p.to-p.from > longestSearch.Microseconds() || i > 0 && p.from != periods[i-1].to || i == len(periods)-1 && p.to != now.UnixMicro() {
			t.Errorf("period %d of %v is too long, or leaves a gap", i, periods)
		}
	}
}

func TestOtherProgramsTracesAreLeftOut(t *testing.T) {
	forEachVersion(t, func(t *testing.T, v version) {
		s := &store{version: v, maxTraces: 10, traces: []storedTrace{
			{"a", []storedSpan{{"spout", "start", 0}}}, {"", []storedSpan{{"shop", "", 0}}}, {"", []storedSpan{{"bolt", "emit", 0}}},
		}}
		for run, want := range map[string]int{"": 2, "a": 1} {
			if got := fetchedSpans(t, serve(t, s)+"/api/v3/traces", run); got != want {
				t.Errorf("run %q: got %d spans, want %d", run, got, want)
			}
		}
		if v != pinned && s.servedForeign.Load() {
			t.Error("another program's trace was downloaded")
		}
	})
}
