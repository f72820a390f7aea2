package otlp

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/stormproof/stormproof/internal/export"
)

// field has its number in protobuf and its key in JSON.
type field struct {
	number int
	key    string
}

var spansField = field{2, "spans"}

// content appends the fields of a message, or the elements of a list.
type content func(out []byte) []byte

// syntax appends one field to out.
type syntax interface {
	document(out []byte, fields content) []byte
	message(out []byte, f field, fields content) []byte
	list(out []byte, f field, elements content) []byte
	element(out []byte, f field, fields content) []byte
	id(out []byte, f field, id []byte) []byte
	number(out []byte, f field, n uint32) []byte
	flags(out []byte, f field, bits uint32) []byte
	time(out []byte, f field, nanos int64) []byte
	scalar(out []byte, f field, v export.Value) []byte
}

// encoder follows opentelemetry/proto/trace/v1/trace.proto.
type encoder struct{ syntax }

func (e encoder) resource(out []byte, r *export.Resource) []byte {
	out = e.message(out, field{1, "resource"}, func(out []byte) []byte {
		return e.attributes(out, 1, r.Attributes, r.DroppedAttributes)
	})
	return e.text(out, field{3, "schemaUrl"}, r.SchemaURL)
}

func (e encoder) scope(out []byte, s *export.Scope) []byte {
	out = e.message(out, field{1, "scope"}, func(out []byte) []byte {
		out = e.text(out, field{1, "name"}, s.Name)
		out = e.text(out, field{2, "version"}, s.Version)
		return e.attributes(out, 3, s.Attributes, s.DroppedAttributes)
	})
	return e.text(out, field{3, "schemaUrl"}, s.SchemaURL)
}

func (e encoder) span(out []byte, s *export.Span) []byte {
	d := s.Detail
	out = e.ref(out, s.Ref, d.TraceState)
	if s.Parent != 0 {
		out = e.id(out, field{4, "parentSpanId"}, binary.BigEndian.AppendUint64(nil, s.Parent))
	}
	out = e.text(out, field{5, "name"}, d.Name)
	out = e.number(out, field{6, "kind"}, d.Kind)
	out = e.time(out, field{7, "startTimeUnixNano"}, d.Start)
	out = e.time(out, field{8, "endTimeUnixNano"}, s.End)
	out = e.attributes(out, 9, s.Attributes, s.DroppedAttributes)
	out = e.repeated(out, field{11, "events"}, len(d.Events), func(out []byte, i int) []byte {
		out = e.time(out, field{1, "timeUnixNano"}, d.Events[i].Time)
		out = e.text(out, field{2, "name"}, d.Events[i].Name)
		return e.attributes(out, 3, d.Events[i].Attributes, d.Events[i].DroppedAttributes)
	})
	out = e.number(out, field{12, "droppedEventsCount"}, d.DroppedEvents)
	out = e.repeated(out, field{13, "links"}, len(s.Links), func(out []byte, i int) []byte {
		var link export.LinkDetail
		if i < len(d.Links) {
			link = d.Links[i]
		}
		out = e.attributes(e.ref(out, s.Links[i], link.TraceState), 4, link.Attributes, link.DroppedAttributes)
		return e.flags(out, field{6, "flags"}, link.Flags)
	})
	out = e.number(out, field{14, "droppedLinksCount"}, d.DroppedLinks)
	out = e.message(out, field{15, "status"}, func(out []byte) []byte {
		return e.number(e.text(out, field{2, "message"}, d.StatusMessage), field{3, "code"}, d.StatusCode)
	})
	return e.flags(out, field{16, "flags"}, d.Flags)
}

// ref appends the fields with which both a span and a link begin.
func (e encoder) ref(out []byte, ref export.Ref, traceState []byte) []byte {
	out = e.id(out, field{1, "traceId"}, ref.Trace[:])
	out = e.id(out, field{2, "spanId"}, binary.BigEndian.AppendUint64(nil, ref.ID))
	return e.text(out, field{3, "traceState"}, traceState)
}

// attributes relies on the dropped count always being the next field.
func (e encoder) attributes(out []byte, number int, list []export.Attribute, dropped uint32) []byte {
	out = e.repeated(out, field{number, "attributes"}, len(list), func(out []byte, i int) []byte {
		return e.keyValue(out, list[i].Key, list[i].Value)
	})
	return e.number(out, field{number + 1, "droppedAttributesCount"}, dropped)
}

func (e encoder) keyValue(out, key []byte, v export.Value) []byte {
	return e.message(e.text(out, field{1, "key"}, key), field{2, "value"}, func(out []byte) []byte { return e.value(out, v) })
}

var valueFields = [...]field{
	export.String: {1, "stringValue"}, export.Bool: {2, "boolValue"}, export.Int: {3, "intValue"},
	export.Double: {4, "doubleValue"}, export.Array: {5, "arrayValue"}, export.Map: {6, "kvlistValue"},
	export.Bytes: {7, "bytesValue"},
}

func (e encoder) value(out []byte, v export.Value) []byte {
	values := field{1, "values"}
	switch {
	case v.Kind == export.Empty:
		return out
	case v.Kind == export.Array:
		return e.message(out, valueFields[v.Kind], func(out []byte) []byte {
			return e.repeated(out, values, len(v.Items), func(out []byte, i int) []byte { return e.value(out, v.Items[i]) })
		})
	case v.Kind == export.Map:
		return e.message(out, valueFields[v.Kind], func(out []byte) []byte {
			return e.repeated(out, values, len(v.Items)/2, func(out []byte, i int) []byte {
				return e.keyValue(out, v.Items[2*i].Text, v.Items[2*i+1])
			})
		})
	case v.Kind == export.String && !utf8.Valid(v.Text):
		v.Kind = export.Bytes // mending it could make two keys equal
	}
	return e.scalar(out, valueFields[v.Kind], v)
}

func (e encoder) text(out []byte, f field, text []byte) []byte {
	if len(text) == 0 {
		return out
	}
	if !utf8.Valid(text) {
		text = []byte(string([]rune(string(text))))
	}
	return e.scalar(out, f, export.Value{Kind: export.String, Text: text})
}

func (e encoder) repeated(out []byte, f field, n int, fields func(out []byte, i int) []byte) []byte {
	if n == 0 {
		return out
	}
	return e.list(out, f, func(out []byte) []byte {
		for i := range n {
			out = e.element(out, f, func(out []byte) []byte { return fields(out, i) })
		}
		return out
	})
}
