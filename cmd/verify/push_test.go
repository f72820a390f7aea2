package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
)

func TestPush(t *testing.T) {
	named := func(size int) string { return `{"traceId":"1","id":"2","name":"` + strings.Repeat("n", size) + `"}` }
	for name, c := range map[string]struct {
		input, patience string
		// The first failures requests are answered with code.
		code, failures, rejected int
		status, received         int
		want                     string
	}{
		"many requests": {input: strings.Repeat(named(50_000), 100), received: 100, want: "sent 100 spans to http://"},
		"a busy start":  {input: twoZipkinTraces, code: 503, failures: 2, received: 2, want: "sent 2 spans"},
		"always busy":   {input: twoZipkinTraces, patience: "50ms", code: 503, failures: 1000, status: 2, want: "gave up on"},
		"a refusal":     {input: twoZipkinTraces, code: 400, failures: 1, status: 2, want: "HTTP 400 Bad Request; stopped with 0 spans accepted"},
		"a rejection":   {input: twoZipkinTraces, rejected: 1, status: 2, received: 2, want: "rejected 1 of a request's 2 spans"},
		"a huge span":   {input: named(5 << 20), status: 2, want: "does not fit in a request"},
		"no spans":      {input: `{"resourceSpans":[]}`, status: 2, want: "no spans found"},
	} {
		var requests, received atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			request, response := ptraceotlp.NewExportRequest(), ptraceotlp.NewExportResponse()
			if err != nil || len(body) >= 4<<20 || request.UnmarshalProto(body) != nil {
				t.Errorf("%s: a bad request of %d bytes", name, len(body))
			}
			if requests.Add(1) <= int64(c.failures) {
				w.WriteHeader(c.code)
				return
			}
			received.Add(int64(request.Traces().SpanCount()))
			response.PartialSuccess().SetRejectedSpans(int64(c.rejected))
			answer, _ := response.MarshalProto()
			w.Header().Set("Content-Type", "application/x-protobuf")
			_, _ = w.Write(answer) // the client notices
		}))
		args := []string{"push", "--otlp", server.URL, "-"}
		if c.patience != "" {
			args = append(args, "--patience", c.patience)
		}
		status, stdout, stderr := runOn(c.input, args...)
		server.Close()
		if c.received > 0 && !strings.HasPrefix(stderr, "Sending spans to "+server.URL) {
			t.Errorf("%s: the endpoint is not named first in %q", name, stderr)
		}
		if status != c.status || int(received.Load()) != c.received || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("%s: status %d, %d spans received, output %q", name, status, received.Load(), stdout+stderr)
		}
	}
}

func TestPushHonoursTheOffSwitch(t *testing.T) {
	t.Setenv("OTEL_TRACES_EXPORTER", "none")
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("spans were sent") }))
	defer server.Close()
	if status, _, stderr := runOn(twoZipkinTraces, "push", "--otlp", server.URL, "-"); status != 2 || !strings.Contains(stderr, "OTEL_TRACES_EXPORTER") {
		t.Errorf("status %d, output %q", status, stderr)
	}
}
