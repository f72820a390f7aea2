package export

import (
	"fmt"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/stormproof/stormproof/internal/contract"
)

// jaegerWarnings is the attribute in which Jaeger's v3 API keeps a span's warnings.
var jaegerWarnings = []byte("@jaeger@warnings")

// jaegerAnswer reads what /api/traces returns, and the UI's download.
func (d *jsonDecoder) jaegerAnswer(answer *fastjson.Value) {
	data := answer.Get("data")
	if data.GetObject() != nil {
		d.jaegerTrace(data)
		return
	}
	for _, trace := range d.objects(data, "data") {
		d.jaegerTrace(trace)
	}
}

// jaegerError notes an answer that holds a complaint in place of traces.
func (d *jsonDecoder) jaegerError(answer *fastjson.Value) {
	message := answer.GetStringBytes("error", "message")
	if message == nil {
		message = answer.GetStringBytes("errors", "0", "msg")
	}
	d.file.passedOver = unreadForm(fmt.Sprintf("an error from Jaeger, %.200q, and holds no spans", message))
}

func (d *jsonDecoder) jaegerTrace(trace *fastjson.Value) {
	d.flattened = true
	for _, v := range d.objects(trace.Get("spans"), "spans") {
		span := d.beginLoneSpan()
		d.jaegerProcess(trace, v)
		span.Ref = d.jaegerRef(v)
		d.setTimes(d.integer(v.Get("startTime"), "startTime"), d.integer(v.Get("duration"), "duration"))
		for _, tag := range d.objects(v.Get("tags"), "tags") {
			d.addTag(tag.GetStringBytes("key"), d.jaegerValue(tag))
		}
		if warnings := v.Get("warnings"); len(warnings.GetArray()) > 0 {
			span.Attributes = append(span.Attributes, Attribute{jaegerWarnings, d.untyped(warnings, 0)})
		}
		d.jaegerReferences(v)
		if d.detailed {
			d.jaegerDetail(v)
		}
		d.endSpan()
	}
}

func (d *jsonDecoder) jaegerProcess(trace, span *fastjson.Value) {
	id := span.Get("processID")
	process := trace.Get("processes", string(id.GetStringBytes()))
	if process == nil {
		process = span.Get("process")
	}
	// Without its process a span would seem to lack a run, which the engine is blamed for.
	if process == nil && len(id.GetStringBytes()) > 0 {
		d.reject(id, "processID", "a key of the trace's processes")
	}
	d.setService(process.GetStringBytes("serviceName"))
	for _, tag := range d.objects(process.Get("tags"), "tags") {
		d.resource.Attributes = append(d.resource.Attributes, Attribute{tag.GetStringBytes("key"), d.jaegerValue(tag)})
	}
}

func (d *jsonDecoder) jaegerRef(v *fastjson.Value) (ref Ref) {
	d.id(v.Get("traceID"), "traceID", ref.Trace[:])
	ref.ID = d.spanID(v.Get("spanID"), "spanID")
	return ref
}

func (d *jsonDecoder) jaegerReferences(v *fastjson.Value) {
	span := &d.span
	span.Parent = d.spanID(v.Get("parentSpanID"), "parentSpanID")
	for _, reference := range d.objects(v.Get("references"), "references") {
		ref := d.jaegerRef(reference)
		childOf := string(reference.GetStringBytes("refType")) != "FOLLOWS_FROM"
		if childOf && ref.Trace == span.Trace && (span.Parent == 0 || span.Parent == ref.ID) {
			span.Parent = ref.ID
		} else {
			span.Links = append(span.Links, ref)
		}
	}
	// Jaeger lists the parent first, and makes it FOLLOWS_FROM if it is a link too.
	if span.Parent == 0 && len(span.Links) > 0 && span.Links[0].Trace == span.Trace && !isUnanchoredEmit(span) {
		span.Parent = span.Links[0].ID
	}
}

// isUnanchoredEmit finds a replayed root, whose link to the attempt before is no parent.
func isUnanchoredEmit(span *Span) bool {
	return string(Find(span.Attributes, contract.AttrOp).Text) == contract.OpEmit &&
		Find(span.Attributes, contract.AttrAnchors).Kind == Empty
}

func (d *jsonDecoder) jaegerValue(tag *fastjson.Value) Value {
	v := tag.Get("value")
	switch string(tag.GetStringBytes("type")) {
	case "int64":
		// The UI rounds a large int to a float, which is then read as one.
		if v != nil && v.Type() == fastjson.TypeString {
			return d.scalar(Int, v)
		}
	case "bool":
		return d.scalar(Bool, v)
	case "float64":
		return d.scalar(Double, v)
	case "binary":
		return d.scalar(Bytes, v)
	}
	return d.untyped(v, 0)
}

func (d *jsonDecoder) jaegerDetail(v *fastjson.Value) {
	d.detail.Name, d.detail.Flags = v.GetStringBytes("operationName"), d.small(v.Get("flags"))
	for _, log := range v.GetArray("logs") {
		event := extend(&d.detail.Events)
		event.Time = 1000 * int64(d.count(log.Get("timestamp"), 63))
		for _, field := range log.GetArray("fields") {
			event.Attributes = append(event.Attributes, Attribute{field.GetStringBytes("key"), d.jaegerValue(field)})
		}
		isName := func(a Attribute) bool { return string(a.Key) == "event" && a.Kind == String }
		if i := slices.IndexFunc(event.Attributes, isName); i >= 0 {
			event.Name = event.Attributes[i].Text
			event.Attributes = slices.Delete(event.Attributes, i, i+1)
		}
	}
}
