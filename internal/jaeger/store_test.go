package jaeger

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// version says whose apiv3 package and memory store a store follows.
type version string

const (
	pinned version = "2.12"   // snake_case, and ignores attributes
	newest version = "newest" // commit 8498073ff: camelCase with deprecated aliases, and attributes
	future version = "newest without its deprecated names"
)

func forEachVersion(t *testing.T, test func(*testing.T, version)) {
	for _, v := range []version{pinned, newest, future} {
		t.Run(string(v), func(t *testing.T) { test(t, v) })
	}
}

var epoch = time.Now().Add(-time.Hour).Truncate(time.Second)

type storedSpan struct {
	service, op string
	nanos       int64 // since epoch
}

type storedTrace struct {
	run   string
	spans []storedSpan
}

// store searches as Jaeger's memory store does: newest first, by nanoseconds, and cut without a sign.
type store struct {
	version
	traces        []storedTrace
	maxTraces     int
	servedForeign atomic.Bool
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	code, answer := http.StatusOK, "<html>"
	switch {
	case r.URL.Path == "/api/v3/services" && len(s.traces) == 0:
		answer = "{}"
	case r.URL.Path == "/api/v3/services":
		answer = `{"services":["spout","bolt","shop"]}`
	case r.URL.Path == "/api/v3/traces":
		if code, answer = s.search(r.URL.Query()); code != http.StatusOK {
			answer = fmt.Sprintf(`{"error":{"httpCode":%d,"message":%q}}`, code, answer)
		}
	case strings.HasPrefix(r.URL.Path, "/api/"):
		code, answer = http.StatusNotFound, "404 page not found"
	}
	w.WriteHeader(code)
	_, _ = fmt.Fprintln(w, answer) // the client notices
}

func (s *store) search(query url.Values) (code int, answer string) {
	get := func(name, old string) string {
		name, old = query.Get("query."+name), query.Get("query."+old)
		return map[version]string{pinned: old, newest: cmp.Or(name, old), future: name}[s.version]
	}
	from, fromErr := time.Parse(time.RFC3339Nano, get("startTimeMin", "start_time_min"))
	to, toErr := time.Parse(time.RFC3339Nano, get("startTimeMax", "start_time_max"))
	depth, err := strconv.Atoi(get("searchDepth", "num_traces"))
	var attributes map[string]string
	if text := query.Get("query.attributes"); text != "" && s.version != pinned {
		err = errors.Join(err, json.Unmarshal([]byte(text), &attributes))
	}
	service := get("serviceName", "service_name")
	switch err := errors.Join(err, fromErr, toErr); {
	case err != nil || !from.Before(to) || service == "" || get("rawTraces", "raw_traces") != "true":
		return http.StatusBadRequest, fmt.Sprint("malformed parameter: ", err)
	case to.Sub(from) > 100*24*time.Hour:
		return http.StatusInternalServerError, "too many daily indices" // as from Elasticsearch
	case depth <= 0 || depth > s.maxTraces:
		return http.StatusInternalServerError, "search depth must be greater than 0 and less than max traces"
	}
	found := ptrace.NewTraces()
	for id, trace := range slices.Backward(s.traces) {
		if depth > 0 && slices.ContainsFunc(trace.spans, func(span storedSpan) bool {
			for key, value := range attributes {
				if (map[string]string{"tuple.run": trace.run, "tuple.op": span.op})[key] != value {
					return false
				}
			}
			start := epoch.Add(time.Duration(span.nanos))
			return span.service == service && !start.Before(from) && !start.After(to)
		}) {
			depth--
			trace.appendTo(found, id)
			s.servedForeign.CompareAndSwap(false, service == "shop")
		}
	}
	if found.SpanCount() == 0 {
		return http.StatusNotFound, "No traces found"
	}
	result, _ := (&ptrace.JSONMarshaler{}).MarshalTraces(found) // the client notices
	return http.StatusOK, `{"result":` + string(result) + `}`
}

func (t storedTrace) appendTo(traces ptrace.Traces, id int) {
	traceID := pcommon.TraceID{1}
	binary.BigEndian.PutUint64(traceID[8:], uint64(id))
	for i, stored := range t.spans {
		resource := traces.ResourceSpans().AppendEmpty()
		resource.Resource().Attributes().PutStr("service.name", stored.service)
		if t.run != "" {
			resource.Resource().Attributes().PutStr("tuple.run", t.run)
		}
		span := resource.ScopeSpans().AppendEmpty().Spans().AppendEmpty()
		span.SetTraceID(traceID)
		span.SetSpanID(pcommon.SpanID{byte(i + 1)})
		span.SetStartTimestamp(pcommon.Timestamp(epoch.UnixNano() + stored.nanos))
		if stored.op != "" {
			span.Attributes().PutStr("tuple.op", stored.op)
		}
	}
}
