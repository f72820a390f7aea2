package jaeger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/export"
)

type storedSpan struct {
	service, op string
	nanos       int64
}

type storedTrace struct {
	run   string
	spans []storedSpan
}

// store searches as Jaeger's memory store does: newest first, by nanoseconds, and cut without a sign.
type store struct {
	traces    []storedTrace
	maxTraces int
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(query.Get(name), 10, 64)
		return n
	}
	var tags map[string]string
	answer := `{"data":["spout","bolt"]}`
	switch {
	case r.URL.Path == "/api/services":
	case r.URL.Path != "/api/traces" || query.Get("raw") != "true" || json.Unmarshal([]byte(query.Get("tags")), &tags) != nil:
		answer = "<html>"
	case number("limit") > int64(s.maxTraces):
		w.WriteHeader(http.StatusInternalServerError)
		answer = `{"data":null,"errors":[{"code":500,"msg":"search depth must be less than max traces"}]}`
	default:
		var found []string
		from, to, limit, service := 1000*number("start"), 1000*number("end"), int(number("limit")), query.Get("service")
		for id, trace := range slices.Backward(s.traces) {
			if len(found) < limit && slices.ContainsFunc(trace.spans, func(span storedSpan) bool {
				return span.service == service && from <= span.nanos && span.nanos <= to &&
					(tags["tuple.run"] == trace.run || tags["tuple.op"] == span.op)
			}) {
				found = append(found, trace.json(id))
			}
		}
		answer = `{"data":[` + strings.Join(found, ",") + `]}`
	}
	_, _ = io.WriteString(w, answer) // the client notices
}

func (t storedTrace) json(id int) string {
	var spans, processes []string
	for i, span := range t.spans {
		spans = append(spans, fmt.Sprintf(`{"traceID":"%x","spanID":"%x","startTime":%d,"processID":"p%d"}`, id, i+1, span.nanos/1000, i))
		processes = append(processes, fmt.Sprintf(`"p%d":{"serviceName":%q,"tags":[{"key":"tuple.run","value":%q}]}`, i, span.service, t.run))
	}
	return fmt.Sprintf(`{"traceID":"%x","spans":[%s],"processes":{%s}}`, id, strings.Join(spans, ","), strings.Join(processes, ","))
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestFetchGetsEverySpanOnce(t *testing.T) {
	const roots, epoch = 2500, 1_700_000_000_000_000_000
	for name, spacing := range map[string]int64{"spread": 1_000_333, "dense": 70, "in one microsecond": 0} {
		s := &store{traces: []storedTrace{
			{"a:1", []storedSpan{{"spout", "start", epoch}}},
			{"b", []storedSpan{{"bolt", "start", epoch}}},
		}}
		for i := range int64(roots) {
			at := epoch + 500 + i*spacing
			s.traces = append(s.traces, storedTrace{"a:1", []storedSpan{{"spout", "emit", at}, {"bolt", "ack", at + 300*spacing}}})
		}
		s.maxTraces = len(s.traces)
		for run, want := range map[string]int{"a:1": 2*roots + 1, "b": 1, "": 2*roots + 2} {
			if got := fetchedSpans(t, serve(t, s)+"/search?service=spout", run); got != want {
				t.Errorf("%s, run %q: got %d spans, want %d", name, run, got, want)
			}
		}
	}
}

func TestFetchFromASmallStoreThatLostTheStart(t *testing.T) {
	s := &store{maxTraces: 30}
	for i := range int64(s.maxTraces) {
		s.traces = append(s.traces, storedTrace{"a", []storedSpan{{"spout", "emit", 5000 + 1000*i}}})
	}
	if got := fetchedSpans(t, strings.TrimPrefix(serve(t, s), "http://"), ""); got != s.maxTraces {
		t.Errorf("got %d spans", got)
	}
}

func TestARunThatLostItsStartIsFetchedBesideAWholeOne(t *testing.T) {
	for _, left := range []string{"emit", "stop"} {
		s := &store{maxTraces: 30, traces: []storedTrace{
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
}

func fetchedSpans(t *testing.T, address, run string) (spans int) {
	var stream bytes.Buffer
	if err := Fetch(t.Context(), address, run, &stream); err != nil {
		t.Fatal(err)
	}
	if _, err := export.Read([]string{"-"}, &stream, func(*export.Span) { spans++ }); err != nil {
		t.Fatal(err)
	}
	return spans
}

func TestErrorsSayWhatIsWrong(t *testing.T) {
	ui := serve(t, &store{maxTraces: 10, traces: []storedTrace{{"there", []storedSpan{{"spout", "start", 5000}}}}})
	receiver := http.NewServeMux()
	receiver.HandleFunc("POST /v1/traces", func(http.ResponseWriter, *http.Request) {})
	hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for address, want := range map[string]string{
		ui:                                `has no run "absent"; it has "there"`,
		ui + "/wrong":                     "not from Jaeger's query API",
		serve(t, &store{maxTraces: 10}):   "holds no run",
		serve(t, receiver):                "is an OTLP port",
		serve(t, receiver) + "/v1/traces": "is an OTLP port",
		serve(t, hangUp):                  giveTheUI,
		"grpc://127.0.0.1":                "not an http or https URL",
	} {
		err := Fetch(t.Context(), strings.Replace(address, "://", "://me:secret@", 1), "absent", io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}
