package jaeger

import (
	"iter"
	"strconv"

	"github.com/valyala/fastjson"
)

// trace is a part of an answer, and stays valid until the next request.
type trace struct {
	id        string
	resources []*fastjson.Value
}

// tracesOf takes an answer apart. Jaeger strings the resources of its traces together.
func tracesOf(answer *fastjson.Value) (traces []*trace) {
	byID := map[string]*trace{}
	for _, resource := range answer.GetArray("result", "resourceSpans") {
		for span := range spansOf(resource) {
			id := span.GetStringBytes("traceId")
			t := byID[string(id)]
			if t == nil {
				t = &trace{id: string(id)}
				byID[t.id], traces = t, append(traces, t)
			}
			if len(t.resources) == 0 || t.resources[len(t.resources)-1] != resource {
				t.resources = append(t.resources, resource)
			}
		}
	}
	return traces
}

// startWithin returns the start, in microseconds, of one of a service's spans in p.
func (t *trace) startWithin(service string, p period) (start int64, ok bool) {
	for _, resource := range t.resources {
		if name, _ := textOf(resource.Get("resource"), "service.name"); name != service {
			continue
		}
		for span := range spansOf(resource) {
			nanos, _ := strconv.ParseInt(string(span.GetStringBytes("startTimeUnixNano")), 10, 64)
			if start = nanos / 1000; p.from <= start && start <= p.to {
				return start, true
			}
		}
	}
	return 0, false
}

func spansOf(resource *fastjson.Value) iter.Seq[*fastjson.Value] {
	return func(yield func(*fastjson.Value) bool) {
		for _, scope := range resource.GetArray("scopeSpans") {
			for _, span := range scope.GetArray("spans") {
				if !yield(span) {
					return
				}
			}
		}
	}
}

// textOf returns an attribute of a span or a resource.
func textOf(owner *fastjson.Value, key string) (text string, ok bool) {
	for _, a := range owner.GetArray("attributes") {
		if string(a.GetStringBytes("key")) == key {
			return string(a.GetStringBytes("value", "stringValue")), true
		}
	}
	return "", false
}
