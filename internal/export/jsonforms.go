package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/valyala/fastjson"
)

// jsonForm is one kind of JSON object. It has a reader, or else a name.
type jsonForm struct {
	// marks are alternatives. Each lists keys that the object must all have, or with
	// a "!" must lack. "a.b" is the key b in the object a, or in the array a's first object.
	marks  []string
	read   func(*jsonDecoder, *fastjson.Value)
	unread unreadForm
	// spanless forms are read only to say what they are, since traces may follow them.
	spanless bool
}

var jsonForms = []jsonForm{
	{read: (*jsonDecoder).otlpDocument, marks: []string{
		"resourceSpans", "resource_spans", "batches.resource", "batches.scopeSpans", "batches.instrumentationLibrarySpans",
	}},
	{read: (*jsonDecoder).stdoutSpan, marks: []string{"SpanContext.SpanID"}},
	{read: (*jsonDecoder).wrappedOTLP, marks: []string{"result.resourceSpans", "result.resource_spans", "trace.resourceSpans"}},
	{read: (*jsonDecoder).jaegerError, marks: []string{"data errors.msg !data.spans", "error.httpCode"}, spanless: true},
	{read: (*jsonDecoder).jaegerAnswer, marks: []string{"data.spans", "data.processes", "data total offset !data.*"}},
	{read: (*jsonDecoder).jaegerTrace, marks: []string{"spans.spanID spans.operationName", "traceID spans", "processes.p1"}},
	// Read as v2, its spans would lose their attributes.
	{unread: zipkinV1, marks: []string{"traceId binaryAnnotations", "traceId annotations.endpoint"}},
	{read: (*jsonDecoder).zipkinSpan, marks: []string{"traceId id !level !msg !message"}},
	{read: otherSignal(otlpLogs), marks: []string{"resourceLogs", "resource_logs"}, spanless: true},
	{read: otherSignal(otlpMetrics), marks: []string{"resourceMetrics", "resource_metrics"}, spanless: true},
}

func otherSignal(name unreadForm) func(*jsonDecoder, *fastjson.Value) {
	return func(d *jsonDecoder, _ *fastjson.Value) { d.file.otherSignal, d.file.empties = name, 0 }
}

func formWith(has func(path string) bool) *jsonForm {
	for i := range jsonForms {
	marks:
		for _, mark := range jsonForms[i].marks {
			for path := range strings.SplitSeq(mark, " ") {
				if path, lacks := strings.CutPrefix(path, "!"); has(path) == lacks {
					continue marks
				}
			}
			return &jsonForms[i]
		}
	}
	return nil
}

// document reads one JSON object, whatever its form. Forms may be mixed in a file.
func (r *reader) document(v *fastjson.Value) error {
	form := formWith(func(path string) bool {
		key, inner, nested := strings.Cut(path, ".")
		found := v.Get(key)
		if !nested {
			return found != nil
		}
		if elements := found.GetArray(); len(elements) > 0 {
			return inner == "*" || elements[0].Exists(inner)
		}
		return found.GetObject() != nil && found.Exists(inner)
	})
	switch {
	case form == nil && v.GetObject() != nil && v.GetObject().Len() == 0: // an empty batch
		return nil
	case form == nil:
		return errors.New("the JSON object is in no form that holds spans")
	case form.read == nil:
		return errors.New(form.unread.Error())
	}
	r.file.hasTraces = r.file.hasTraces || !form.spanless
	r.decoder = jsonDecoder{reader: r}
	form.read(&r.decoder, v)
	return r.decoder.err
}

// formOfHead goes by the keys of the first object, which may reach beyond the head.
func formOfHead(text []byte) *jsonForm {
	text = bytes.TrimLeft(text, blank+"[")
	if !hasPrefix(text, "{") {
		return nil
	}
	var paths []string
	collectKeys(json.NewDecoder(bytes.NewReader(text)), "", &paths)
	return formWith(func(path string) bool { return slices.Contains(paths, path) })
}

// collectKeys lists the paths in the next value, and reports whether that value ended.
// "a.*" says that the array a has an element.
func collectKeys(tokens *json.Decoder, prefix string, paths *[]string) bool {
	token, err := tokens.Token()
	if err != nil || token != json.Delim('{') && token != json.Delim('[') {
		return err == nil
	}
	for tokens.More() {
		path := prefix + "*"
		if token == json.Delim('{') {
			key, _ := tokens.Token()
			name, ok := key.(string)
			if !ok {
				return false
			}
			path = prefix + name
		}
		*paths = append(*paths, path)
		var ended bool
		switch {
		case token == json.Delim('['):
			ended = collectKeys(tokens, prefix, paths)
		case prefix == "":
			ended = collectKeys(tokens, path+".", paths)
		default:
			ended = tokens.Decode(new(json.RawMessage)) == nil
		}
		if !ended {
			return false
		}
	}
	_, err = tokens.Token()
	return err == nil
}
