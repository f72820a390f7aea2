package export

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// One span in the four models.
const (
	emitOTLP = `{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}},` +
		`{"key":"tuple.run","value":{"stringValue":"7"}}]},"scopeSpans":[{"scope":{"name":"lib"},"spans":[` +
		`{"traceId":"ab","spanId":"cd","parentSpanId":"ef","name":"emit","kind":"SPAN_KIND_PRODUCER",` +
		`"startTimeUnixNano":"1790000000000001000","endTimeUnixNano":"1790000000000003000","status":{"code":2,"message":"no"},` +
		`"events":[{"timeUnixNano":"1790000000000002000","name":"seen","attributes":[{"key":"n","value":{"intValue":1}}]}],` +
		`"links":[{"traceId":"12","spanId":"34"}],"attributes":[{"key":"tuple.seq","value":{"intValue":"9007199254740993"}},` +
		`{"key":"tuple.message_id","value":{"stringValue":"1"}},{"key":"tuple.values","value":{"stringValue":"[1]"}},` +
		`{"key":"tuple.targets","value":{"arrayValue":{"values":[{"intValue":1},{"intValue":4}]}}},` +
		`{"key":"tuple.lacks","value":{"arrayValue":{"values":[{"stringValue":"drops"}]}}}]}]}]}]}`
	emitJaeger = `{"traceID":"ab","spans":[{"traceID":"ab","spanID":"cd","operationName":"emit","references":[` +
		`{"refType":"CHILD_OF","traceID":"ab","spanID":"ef"},{"refType":"FOLLOWS_FROM","traceID":"12","spanID":"34"}],` +
		`"startTime":1790000000000001,"duration":2,"tags":[{"key":"otel.scope.name","type":"string","value":"lib"},` +
		`{"key":"span.kind","type":"string","value":"producer"},{"key":"error","type":"bool","value":true},` +
		`{"key":"otel.status_description","type":"string","value":"no"},{"key":"tuple.seq","type":"int64","value":"9007199254740993"},` +
		`{"key":"tuple.message_id","type":"string","value":"1"},{"key":"tuple.values","type":"string","value":"[1]"},` +
		`{"key":"tuple.targets","type":"string","value":"[1,4]"},{"key":"tuple.lacks","type":"string","value":"[\"drops\"]"}],` +
		`"logs":[{"timestamp":1790000000000002,"fields":[{"key":"event","type":"string","value":"seen"},{"key":"n","type":"int64","value":1}]}],` +
		`"processID":"p1","warnings":null}],"processes":{"p1":{"serviceName":"shop","tags":[{"key":"tuple.run","type":"string","value":"7"}]}}}`
	emitZipkin = `{"traceId":"ab","id":"cd","parentId":"ef","name":"emit","kind":"PRODUCER","timestamp":1790000000000001,"duration":2,` +
		`"localEndpoint":{"serviceName":"shop"},"annotations":[{"timestamp":1790000000000002,"value":"seen|{\"n\":1}|0"}],` +
		`"tags":{"otel.library.name":"lib","error":"no","otlp.link.0":"12|34||{}|0","tuple.run":"7","tuple.seq":"9007199254740993",` +
		`"tuple.message_id":"1","tuple.values":"[1]","tuple.targets":"[1,4]","tuple.lacks":"[\"drops\"]"}}`
	emitStdout = `{"Name":"emit","SpanContext":{"TraceID":"ab","SpanID":"cd"},"Parent":{"TraceID":"ab","SpanID":"ef"},"SpanKind":4,` +
		`"StartTime":"2026-09-21T14:13:20.000001Z","EndTime":"2026-09-21T16:13:20.000003+02:00","Attributes":[` +
		`{"Key":"tuple.seq","Value":{"Type":"INT64","Value":9007199254740993}},{"Key":"tuple.message_id","Value":{"Type":"STRING","Value":"1"}},` +
		`{"Key":"tuple.values","Value":{"Type":"STRING","Value":"[1]"}},{"Key":"tuple.targets","Value":{"Type":"INT64SLICE","Value":[1,4]}},` +
		`{"Key":"tuple.lacks","Value":{"Type":"STRINGSLICE","Value":["drops"]}}],"Events":[{"Name":"seen","Time":"2026-09-21T14:13:20.000002Z",` +
		`"Attributes":[{"Key":"n","Value":{"Type":"INT64","Value":1}}]}],"Links":[{"SpanContext":{"TraceID":"12","SpanID":"34"}}],` +
		`"Status":{"Code":"Error","Description":"no"},"Resource":[{"Key":"service.name","Value":{"Type":"STRING","Value":"shop"}},` +
		`{"Key":"tuple.run","Value":{"Type":"STRING","Value":"7"}}],"InstrumentationScope":{"Name":"lib"}}`
)

var emitForms = map[string]string{
	"an array of OTLP":  "[" + emitOTLP + "]",
	"Jaeger v3":         `{"result":` + emitOTLP + "}",
	"Tempo":             strings.Replace(emitOTLP, "resourceSpans", "batches", 1),
	"Tempo v2":          `{"trace":` + emitOTLP + "}",
	"old OTLP":          strings.NewReplacer(`"scope"`, `"instrumentationLibrary"`, "scopeSpans", "instrumentationLibrarySpans").Replace(emitOTLP),
	"Jaeger's answer":   `{"data":[` + emitJaeger + `],"total":0,"limit":0,"offset":0,"errors":null}`,
	"a Jaeger trace":    emitJaeger,
	"Zipkin":            "[" + emitZipkin + "]",
	"Zipkin's traces":   "[[" + emitZipkin + "],[]]",
	"stdouttrace":       emitStdout,
	"after no results":  `{"data":[],"total":0,"limit":0,"offset":0,"errors":null}` + emitJaeger,
	"after a line feed": "\n" + strings.Replace(emitOTLP, "{", "{\n  ", 1),
}

func readDetailed(data []byte) (lines []string, err error) {
	_, err = ReadDetailed([]string{"-"}, bytes.NewReader(data), func(s *Span) error {
		d := s.Detail
		line := fmt.Sprintf("%s %s %s %d %d %d %s", spanLine(s), d.Scope.Name, d.Name, d.Kind, d.Start, d.StatusCode, d.StatusMessage)
		for _, event := range d.Events {
			line += fmt.Sprintf(" %d %s %s", event.Time, event.Name, attributesText(event.Attributes))
		}
		lines = append(lines, line)
		return nil
	})
	return lines, err
}

func TestEveryFormYieldsTheSameSpan(t *testing.T) {
	want, _, _ := readAll([]byte(emitOTLP))
	wantDetailed, err := readDetailed([]byte(emitOTLP))
	if err != nil || len(want) != 1 || !strings.Contains(wantDetailed[0], "lib emit 4 1790000000000001000 2 no 1790000000000002000 seen") {
		t.Fatalf("got %q, %v", wantDetailed, err)
	}
	for name, text := range emitForms {
		if got, notes, err := readAll([]byte(text)); err != nil || len(notes) > 0 || !slices.Equal(got, want) {
			t.Errorf("%s: notes %q, error %v\n got %q\nwant %q", name, notes, err, got, want)
		}
		if got, err := readDetailed([]byte(text)); err != nil || !slices.Equal(got, wantDetailed) {
			t.Errorf("%s: error %v\n got %q\nwant %q", name, err, got, wantDetailed)
		}
		twice := []byte(text + "\n" + text)
		if got, notes, err := readAll(twice[:len(twice)-len(text)/2]); err != nil || len(notes) != 1 || !slices.Equal(got, want) {
			t.Errorf("%s, torn: %d spans, notes %q, error %v", name, len(got), notes, err)
		}
	}
}

func TestJaegersReferencesAndWarnings(t *testing.T) {
	const seq = `{"key":"tuple.seq"`
	linkedParent := strings.Replace(emitJaeger, "CHILD_OF", "FOLLOWS_FROM", 1)
	emit := `{"key":"tuple.op","type":"string","value":"emit"},`
	for name, c := range map[string]struct {
		text, warning string
		parent        uint64
	}{
		"a link equal to the parent": {text: strings.Replace(linkedParent, seq, emit+`{"key":"tuple.anchors","value":2},`+seq, 1), parent: 0xef},
		"a replay in the same trace": {text: strings.Replace(linkedParent, seq, emit+seq, 1)},
		"a child of another trace":   {text: strings.Replace(emitJaeger, `"ab","spanID":"ef"`, `"ac","spanID":"ef"`, 1)},
		"a warning":                  {text: strings.Replace(emitJaeger, "null", `["moved"]`, 1), parent: 0xef, warning: "moved"},
	} {
		_, err := Read([]string{"-"}, strings.NewReader(c.text), func(s *Span) {
			warning := ""
			for _, item := range Find(s.Attributes, "@jaeger@warnings").Items {
				warning += string(item.Text)
			}
			if s.Parent != c.parent || warning != c.warning {
				t.Errorf("%s: parent %x, warning %q", name, s.Parent, warning)
			}
		})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestALongDocumentIsReadInPieces(t *testing.T) {
	group := strings.TrimSuffix(strings.TrimPrefix(emitOTLP, `{"resourceSpans":[`), "]}")
	for _, c := range []struct{ opening, element, closing string }{
		{`{"result": {"resourceSpans": [`, group, "]}}"},
		{`{"data":[`, emitJaeger, `],"errors":null}`},
	} {
		n := 2 * wholeDocument / len(c.element)
		start := c.opening + strings.Repeat(c.element+",\n", n)
		spans := 0
		r := newReader(func(*Span) { spans++ })
		if _, err := r.paths([]string{"-"}, strings.NewReader(start+c.element+c.closing+emitOTLP)); err != nil || spans != n+2 {
			t.Errorf("%s: %d spans of %d, error %v", c.opening, spans, n+2, err)
		}
		if held := len(r.windows[0].buffer); held > len(start) {
			t.Errorf("%s: held %d bytes of %d", c.opening, held, len(start))
		}
		_, err := Read([]string{"-"}, strings.NewReader(start+"oops,"+c.element+c.closing), func(*Span) {})
		if want := fmt.Sprintf("offset %d:", len(start)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", c.opening, err, want)
		}
	}
}

func TestTallyNamesTheBusiestServices(t *testing.T) {
	var text string
	for _, service := range []string{"a", "b", "d", "c", "d", `\u001b`, "d", "c"} {
		text += strings.Replace(emitZipkin, "shop", service, 1)
	}
	var tally Tally
	_, err := Read([]string{"-"}, strings.NewReader(text), tally.Add)
	if want := `8 spans from "d" (3), "c" (2), "\x1b" (1) and other services`; err != nil || tally.String() != want {
		t.Errorf("got %s, %v", &tally, err)
	}
}

func FuzzJSONForms(f *testing.F) {
	for _, text := range emitForms {
		f.Add([]byte(text))
	}
	f.Fuzz(checkBothReads)
}

// checkBothReads holds that detail changes no span's count, and that errors name the file.
func checkBothReads(t *testing.T, data []byte) {
	lines, _, err := readAll(data)
	if err != nil && !strings.HasPrefix(err.Error(), "standard input: ") {
		t.Errorf("the error does not name the file: %v", err)
	}
	if detailed, detailedErr := readDetailed(data); detailedErr == nil && (err != nil || len(detailed) != len(lines)) {
		t.Errorf("%d spans and %v, but %d in detail", len(lines), err, len(detailed))
	}
}
