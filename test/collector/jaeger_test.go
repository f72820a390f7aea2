//go:build ci

package collector_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

type jaegerTrace struct {
	Spans []struct {
		SpanID, OperationName, ProcessID string
		References                       []struct{ RefType, SpanID string }
	}
	Processes map[string]struct{ ServiceName string }
}

// search returns the traces in which a service has a span of the run.
func (s *stack) search(t *testing.T, service, run string) []jaegerTrace {
	query := url.Values{"service": {service}, "tag": {"tuple.run:" + run}, "limit": {"10000"}}
	response, err := http.Get("http://" + s.jaegerUI + "/api/traces?" + query.Encode())
	must(t, err)
	defer func() { must(t, response.Body.Close()) }()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("Jaeger answered %s", response.Status)
	}
	var result struct{ Data []jaegerTrace }
	must(t, json.NewDecoder(response.Body).Decode(&result))
	return result.Data
}

// outline writes the spans under parent as service:op(children), in sorted order.
func (trace jaegerTrace) outline(parent string) string {
	var children []string
	for _, span := range trace.Spans {
		childOf := ""
		for _, reference := range span.References {
			if reference.RefType == "CHILD_OF" {
				childOf = reference.SpanID
			}
		}
		if childOf == parent {
			op, _, _ := strings.Cut(span.OperationName, " ")
			children = append(children, trace.Processes[span.ProcessID].ServiceName+":"+op+"("+trace.outline(span.SpanID)+")")
		}
	}
	slices.Sort(children)
	return strings.Join(children, " ")
}
