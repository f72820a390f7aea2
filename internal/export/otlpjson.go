package export

import "github.com/valyala/fastjson"

// otlpDocument reads OTLP JSON, and Tempo's, which differs in its first key.
func (d *jsonDecoder) otlpDocument(document *fastjson.Value) {
	groups := member(document, "resourceSpans", "resource_spans")
	if groups == nil {
		groups = document.Get("batches")
	}
	for _, group := range d.objects(groups, "resourceSpans") {
		d.resourceSpans(group)
	}
}

// wrappedOTLP reads the answers of Jaeger's v3 API and of Tempo's v2.
func (d *jsonDecoder) wrappedOTLP(answer *fastjson.Value) {
	d.flattened = answer.Exists("result")
	d.otlpDocument(member(answer, "result", "trace"))
}

func (d *jsonDecoder) resourceSpans(group *fastjson.Value) {
	d.beginResource()
	d.attributes(group.Get("resource"), &d.resource.Attributes)
	d.endResource()
	scopes := member(group, "scopeSpans", "scope_spans")
	if isAbsent(scopes) {
		scopes = member(group, "instrumentationLibrarySpans", "instrumentation_library_spans")
	}
	for _, scope := range d.objects(scopes, "scopeSpans") {
		if d.detailed {
			d.otlpScope(group, scope)
		}
		for _, span := range d.objects(scope.Get("spans"), "spans") {
			d.otlpSpan(span)
		}
	}
}

func (d *jsonDecoder) otlpSpan(v *fastjson.Value) {
	span := d.beginSpan()
	span.Ref = d.ref(v)
	span.Parent = d.spanID(member(v, "parentSpanId", "parent_span_id"), "parentSpanId")
	span.End = d.integer(member(v, "endTimeUnixNano", "end_time_unix_nano"), "endTimeUnixNano")
	d.attributes(v, &span.Attributes)
	span.DroppedAttributes = d.droppedAttributes(v)
	for _, link := range d.objects(v.Get("links"), "links") {
		span.Links = append(span.Links, d.ref(link))
	}
	if d.detailed {
		d.otlpDetail(v)
	}
	d.endSpan()
}

func (d *jsonDecoder) ref(v *fastjson.Value) (ref Ref) {
	d.id(member(v, "traceId", "trace_id"), "traceId", ref.Trace[:])
	ref.ID = d.spanID(member(v, "spanId", "span_id"), "spanId")
	return ref
}

func (d *jsonDecoder) attributes(owner *fastjson.Value, list *[]Attribute) {
	for _, v := range d.objects(owner.Get("attributes"), "attributes") {
		attribute := extend(list)
		attribute.Key = v.GetStringBytes("key")
		d.value(v.Get("value"), &attribute.Value, 0)
	}
}

func (d *jsonDecoder) value(holder *fastjson.Value, value *Value, depth int) {
	if depth >= maxNesting {
		return
	}
	holder.GetObject().Visit(func(kind []byte, v *fastjson.Value) {
		if isAbsent(v) {
			return
		}
		switch string(kind) {
		case "stringValue", "string_value":
			*value = Value{Kind: String, Text: d.text(v, "stringValue")}
		case "intValue", "int_value":
			*value = Value{Kind: Int, Number: d.integer(v, "intValue")}
		case "boolValue", "bool_value":
			*value = d.scalar(Bool, v)
		case "doubleValue", "double_value":
			*value = d.scalar(Double, v)
		case "bytesValue", "bytes_value":
			*value = d.scalar(Bytes, v)
		case "arrayValue", "array_value":
			elements := d.objects(v.Get("values"), "values")
			*value = Value{Kind: Array, Items: d.takeItems(len(elements))}
			for i, element := range elements {
				d.value(element, &value.Items[i], depth+1)
			}
		case "kvlistValue", "kvlist_value":
			entries := d.objects(v.Get("values"), "values")
			*value = Value{Kind: Map, Items: d.takeItems(2 * len(entries))}
			for i, entry := range entries {
				value.Items[2*i] = Value{Kind: String, Text: entry.GetStringBytes("key")}
				d.value(entry.Get("value"), &value.Items[2*i+1], depth+1)
			}
		}
	})
}
