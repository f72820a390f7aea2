package export

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"time"

	"github.com/valyala/fastjson"
)

// stdoutSpan reads one span of the Go SDK's stdouttrace exporter.
func (d *jsonDecoder) stdoutSpan(v *fastjson.Value) {
	span := d.beginLoneSpan()
	d.stdoutAttributes(v.Get("Resource"), &d.resource.Attributes)
	span.Ref = d.stdoutRef(v.Get("SpanContext"))
	span.Parent = d.stdoutRef(v.Get("Parent")).ID
	span.End = d.stdoutTime(v.Get("EndTime"))
	d.stdoutAttributes(v.Get("Attributes"), &span.Attributes)
	span.DroppedAttributes = d.small(v.Get("DroppedAttributes"))
	for _, link := range d.objects(v.Get("Links"), "Links") {
		span.Links = append(span.Links, d.stdoutRef(link.Get("SpanContext")))
	}
	if d.detailed {
		d.stdoutDetail(v)
	}
	d.endSpan()
}

func (d *jsonDecoder) stdoutRef(context *fastjson.Value) (ref Ref) {
	d.id(context.Get("TraceID"), "TraceID", ref.Trace[:])
	ref.ID = d.spanID(context.Get("SpanID"), "SpanID")
	return ref
}

// stdoutTime returns 0 for Go's zero time, which the exporter writes when told to leave times out.
func (d *jsonDecoder) stdoutTime(v *fastjson.Value) int64 {
	var t time.Time
	if !isAbsent(v) && t.UnmarshalText(v.GetStringBytes()) != nil {
		d.reject(v, "a time", "in RFC 3339")
	}
	if t.Year() < 1970 || t.Year() > 2261 {
		return 0
	}
	return t.UnixNano()
}

var stdoutKinds = map[string]Kind{"STRING": String, "INT64": Int, "BOOL": Bool, "FLOAT64": Double, "BYTE": Bytes}

func (d *jsonDecoder) stdoutAttributes(v *fastjson.Value, list *[]Attribute) {
	for _, entry := range d.objects(v, "Attributes") {
		*list = append(*list, Attribute{entry.GetStringBytes("Key"), d.stdoutValue(entry.Get("Value"))})
	}
}

func (d *jsonDecoder) stdoutValue(typed *fastjson.Value) Value {
	name, isSlice := bytes.CutSuffix(typed.GetStringBytes("Type"), []byte("SLICE"))
	kind, v := stdoutKinds[string(name)], typed.Get("Value")
	switch {
	case kind == Empty:
		return d.untyped(v, 0)
	case !isSlice, kind == Bytes:
		return d.scalar(kind, v)
	case !isAbsent(v) && v.Type() != fastjson.TypeArray:
		d.reject(v, "a slice's value", "an array")
	}
	items := d.takeItems(len(v.GetArray()))
	for i, element := range v.GetArray() {
		items[i] = d.scalar(kind, element)
	}
	return Value{Kind: Array, Items: items}
}

func (d *jsonDecoder) stdoutDetail(v *fastjson.Value) {
	scope := cmp.Or(v.Get("InstrumentationScope"), v.Get("InstrumentationLibrary"))
	d.scope = Scope{Name: scope.GetStringBytes("Name"), Version: scope.GetStringBytes("Version"), SchemaURL: scope.GetStringBytes("SchemaURL")}
	d.stdoutAttributes(scope.Get("Attributes"), &d.scope.Attributes)
	d.detail = Detail{
		Scope:         &d.scope,
		Name:          v.GetStringBytes("Name"),
		TraceState:    v.GetStringBytes("SpanContext", "TraceState"),
		Kind:          d.enum(v.Get("SpanKind"), spanKinds),
		StatusCode:    enumNumber(v.GetStringBytes("Status", "Code"), statusCodes),
		StatusMessage: v.GetStringBytes("Status", "Description"),
		Flags:         stdoutFlags(v),
		Start:         d.stdoutTime(v.Get("StartTime")),
		DroppedEvents: d.small(v.Get("DroppedEvents")),
		DroppedLinks:  d.small(v.Get("DroppedLinks")),
	}
	for _, e := range v.GetArray("Events") {
		event := extend(&d.detail.Events)
		event.Time, event.Name = d.stdoutTime(e.Get("Time")), e.GetStringBytes("Name")
		event.DroppedAttributes = d.small(e.Get("DroppedAttributeCount"))
		d.stdoutAttributes(e.Get("Attributes"), &event.Attributes)
	}
	for _, l := range v.GetArray("Links") {
		link := extend(&d.detail.Links)
		link.TraceState, link.Flags = l.GetStringBytes("SpanContext", "TraceState"), stdoutFlags(l)
		link.DroppedAttributes = d.small(l.Get("DroppedAttributeCount"))
		d.stdoutAttributes(l.Get("Attributes"), &link.Attributes)
	}
}

func stdoutFlags(owner *fastjson.Value) uint32 {
	flags, err := hex.AppendDecode(nil, owner.GetStringBytes("SpanContext", "TraceFlags"))
	if err != nil || len(flags) != 1 {
		return 0
	}
	return uint32(flags[0])
}
