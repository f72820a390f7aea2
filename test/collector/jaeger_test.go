//go:build ci

package collector_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

type jaegerSpan struct{ id, parent, service, name string }

type jaegerTrace []jaegerSpan

// search returns the traces in which a service has a span, by their ids.
func (s *stack) search(t *testing.T, service string) map[string]jaegerTrace {
	query := url.Values{
		"query.service_name": {service}, "query.num_traces": {"10000"},
		"query.start_time_min": {time.Now().Add(-time.Hour).Format(time.RFC3339)},
		"query.start_time_max": {time.Now().Add(time.Hour).Format(time.RFC3339)},
	}
	response, err := http.Get("http://" + s.jaegerUI + "/api/v3/traces?" + query.Encode())
	must(t, err)
	defer func() { must(t, response.Body.Close()) }()
	if response.StatusCode == http.StatusNotFound {
		return nil
	} else if response.StatusCode != http.StatusOK {
		t.Fatalf("Jaeger answered %s", response.Status)
	}
	var answer struct{ Result json.RawMessage }
	must(t, json.NewDecoder(response.Body).Decode(&answer))
	found, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(answer.Result)
	must(t, err)
	traces := map[string]jaegerTrace{}
	for _, resource := range found.ResourceSpans().All() {
		name, _ := resource.Resource().Attributes().Get("service.name")
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				id := span.TraceID().String()
				traces[id] = append(traces[id], jaegerSpan{span.SpanID().String(), span.ParentSpanID().String(), name.Str(), span.Name()})
			}
		}
	}
	return traces
}

// outline writes the spans under parent as service:op(children), in sorted order.
func (trace jaegerTrace) outline(parent string) string {
	var children []string
	for _, span := range trace {
		if span.parent == parent {
			op, _, _ := strings.Cut(span.name, " ")
			children = append(children, span.service+":"+op+"("+trace.outline(span.id)+")")
		}
	}
	slices.Sort(children)
	return strings.Join(children, " ")
}
