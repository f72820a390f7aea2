package export

import (
	"cmp"

	"github.com/valyala/fastjson"
)

func (d *jsonDecoder) otlpScope(group, scopeSpans *fastjson.Value) {
	d.resource.SchemaURL = member(group, "schemaUrl", "schema_url").GetStringBytes()
	d.resource.DroppedAttributes = d.droppedAttributes(group.Get("resource"))
	scope := cmp.Or(scopeSpans.Get("scope"), member(scopeSpans, "instrumentationLibrary", "instrumentation_library"))
	d.scope = Scope{
		Name:              scope.GetStringBytes("name"),
		Version:           scope.GetStringBytes("version"),
		SchemaURL:         member(scopeSpans, "schemaUrl", "schema_url").GetStringBytes(),
		DroppedAttributes: d.droppedAttributes(scope),
	}
	d.attributes(scope, &d.scope.Attributes)
	d.endResource()
}

func (d *jsonDecoder) otlpDetail(v *fastjson.Value) {
	d.detail = Detail{
		Scope:         &d.scope,
		Name:          v.GetStringBytes("name"),
		TraceState:    member(v, "traceState", "trace_state").GetStringBytes(),
		Kind:          d.enum(v.Get("kind"), spanKinds),
		StatusCode:    d.enum(v.Get("status", "code"), statusCodes),
		StatusMessage: v.GetStringBytes("status", "message"),
		Flags:         d.small(v.Get("flags")),
		Start:         int64(d.count(member(v, "startTimeUnixNano", "start_time_unix_nano"), 64)),
		DroppedEvents: d.small(member(v, "droppedEventsCount", "dropped_events_count")),
		DroppedLinks:  d.small(member(v, "droppedLinksCount", "dropped_links_count")),
	}
	for _, e := range v.GetArray("events") {
		event := extend(&d.detail.Events)
		event.Time = int64(d.count(member(e, "timeUnixNano", "time_unix_nano"), 64))
		event.Name, event.DroppedAttributes = e.GetStringBytes("name"), d.droppedAttributes(e)
		d.attributes(e, &event.Attributes)
	}
	for _, l := range v.GetArray("links") {
		link := extend(&d.detail.Links)
		link.TraceState = member(l, "traceState", "trace_state").GetStringBytes()
		link.Flags, link.DroppedAttributes = d.small(l.Get("flags")), d.droppedAttributes(l)
		d.attributes(l, &link.Attributes)
	}
}

func (d *jsonDecoder) small(v *fastjson.Value) uint32 { return uint32(d.count(v, 32)) }

func (d *jsonDecoder) droppedAttributes(owner *fastjson.Value) uint32 {
	return d.small(member(owner, "droppedAttributesCount", "dropped_attributes_count"))
}

// enum reads a number or a name.
func (d *jsonDecoder) enum(v *fastjson.Value, names []string) uint32 {
	return cmp.Or(uint32(d.count(v, 31)), enumNumber(v.GetStringBytes(), names))
}
