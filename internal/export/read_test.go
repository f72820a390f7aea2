package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const oneSpan = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"000000000000000000000000000000ab","spanId":"00000000000000cd",` +
	`"endTimeUnixNano":"1790000000000000001","attributes":[{"key":"tuple.seq","value":{"intValue":"9007199254740993"}}]}]}]}]}`

func TestJSONAsPeopleHaveIt(t *testing.T) {
	want, _, err := readAll([]byte(oneSpan + "\n" + oneSpan))
	if err != nil || len(want) != 2 || !strings.Contains(want[0], "9007199254740993") {
		t.Fatalf("got %q, %v", want, err)
	}
	var pretty bytes.Buffer
	if err := json.Indent(&pretty, []byte(oneSpan), "", "  "); err != nil {
		t.Fatal(err)
	}
	respell := func(edits ...string) string { return strings.Repeat(strings.NewReplacer(edits...).Replace(oneSpan), 2) }
	for name, text := range map[string]string{
		"no line break":    oneSpan + oneSpan,
		"pretty, CRLF":     strings.ReplaceAll(strings.Repeat(pretty.String()+"\n", 2), "\n", "\r\n"),
		"byte order marks": strings.Repeat(byteOrderMark+oneSpan+"\n", 2),
		"blank lines":      "\n \n" + oneSpan + "\n\n\t" + oneSpan + "\n\n",
		"long padding":     strings.Repeat("\x00", headSize+1) + oneSpan + oneSpan,
		"other signals":    `{"resourceLogs":[]}` + oneSpan + `{}{"resourceMetrics":[]}` + oneSpan,
		"bare numbers":     respell(`"1790000000000000001"`, "1790000000000000001", `"9007199254740993"`, "9007199254740993"),
		"short ids":        respell("000000000000000000000000000000ab", "AB", "00000000000000cd", "0CD"),
		"base64 ids":       respell("000000000000000000000000000000ab", "AAAAAAAAAAAAAAAAAAAAqw==", "00000000000000cd", "AAAAAAAAAM0="),
		"snake case":       respell("Spans", "_spans", "Id", "_id", "TimeUnixNano", "_time_unix_nano", "Value", "_value"),
		"nulls and extras": respell(`"spanId"`, `"links":null,"parentSpanId":"","droppedLinksCount":-1,"kind":"SPAN_KIND_CONSUMER","spanId"`),
	} {
		if got, notes, err := readAll([]byte(text)); err != nil || len(notes) > 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, notes %q, error %v", name, got, notes, err)
		}
	}
}

func TestATornLastRecordIsSkippedWithANote(t *testing.T) {
	s := newSample(t, 1, 2)
	for form, records := range s.forms() {
		first, last := records[0], bytes.TrimSuffix(records[1], []byte("}\n"))
		want := fmt.Sprintf("standard input: skipped a torn last record at byte offset %d", len(first))
		for cut := 1; cut < len(last); cut += 1 + cut/40 {
			got, notes, err := readAll(slices.Concat(first, last[:cut]))
			if err != nil || !slices.Equal(got, s.lines[0]) || !slices.Equal(notes, []string{want}) {
				t.Fatalf("%s cut after %d: got %d spans, notes %q, error %v", form, cut, len(got), notes, err)
			}
		}
	}
}

func TestDamageInTheMiddleGivesItsOffset(t *testing.T) {
	s := newSample(t, 2, 3)
	overwrite := func(record []byte, at int, with string) []byte {
		record = slices.Clone(record)
		copy(record[at:], with)
		return record
	}
	journal, lines := s.journal, [][]byte{[]byte(oneSpan + "\n"), nil, []byte(oneSpan + "\n")}
	edited := func(old, with string) []byte { return []byte(strings.Replace(oneSpan, old, with, 1)) }
	for name, c := range map[string]struct {
		records [][]byte
		middle  []byte
	}{
		"a huge length":           {journal, overwrite(journal[1], 0, "\xff")},
		"a length beyond the end": {journal, overwrite(journal[1], 1, "\x7f")},
		"a wrong first tag":       {journal, overwrite(journal[1], 4, "\x12")},
		"a wrong inner length":    {journal, overwrite(journal[1], 5, "\xff\xff\x7f")},
		"text between lines":      {lines, []byte("panic: oops\n")},
		"a missing comma":         {lines, edited(",", " ")},
		"NULs within a string":    {lines, edited("tuple.seq", "tup\x00\x00\x00seq")},
		"a wrong key":             {lines, edited("resourceSpans", "resourceSpams")},
		"a wrong id":              {lines, edited("cd", "zz")},
		"a wrong number":          {lines, edited("993", "9.3")},
		"a wrong type":            {lines, []byte(`{"resourceSpans":{}}`)},
		"endless nesting":         {lines, []byte(`{"a":` + strings.Repeat("[", 1000) + strings.Repeat("]", 1000) + "}")},
	} {
		_, _, err := readAll(slices.Concat(c.records[0], c.middle, c.records[2]))
		var offset int
		_, _ = fmt.Sscanf(fmt.Sprint(err), "standard input: damaged record at byte offset %d: ", &offset)
		if offset -= len(c.records[0]); offset < 0 || offset >= len(c.middle) {
			t.Errorf("%s: got %v, want an offset from %d", name, err, len(c.records[0]))
		}
	}
}

func write(t *testing.T, folder string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAFolderIsSearchedByContent(t *testing.T) {
	s := newSample(t, 3, 1)
	folder := write(t, t.TempDir(), map[string]string{
		"traces/a.txt":      string(s.journal[0]),
		"traces/deep/b.log": oneSpan,
		"traces/new.otlp":   "",
		"logs/w1.log":       `{"level":"info","message":"\"resourceSpans\": \"key\":\"tuple.seq\""}` + "\n",
		"state/spout":       "12\n",
		"report.html":       "<html>" + oneSpan,
		"old.zip":           "PK\x03\x04",
		"run-id":            "run-1\n",
		"run.lock":          "",
		"verdict.json":      `{"verdict":"pass","runs":[{"spans":78,"processes":[{"id":"p1"}]}]}`,
		"junit.xml":         `<?xml version="1.0"?><testsuites>` + oneSpan,
	})
	link := filepath.Join(t.TempDir(), "latest")
	if err := os.Symlink(folder, link); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{folder, link} {
		spans := 0
		notes, err := Read([]string{path}, nil, func(*Span) { spans++ })
		if err != nil || spans != len(s.lines[0])+1 || len(notes) != 1 || !strings.Contains(notes[0], "old.zip: passed over: it is a zip or tar archive") {
			t.Errorf("%s: got %d spans, notes %q, error %v", path, spans, notes, err)
		}
	}
}

func TestAFolderTellsOfWhatMayHaveHeldSpans(t *testing.T) {
	const packed = "\xfd7zXZ\x00\x00"
	journal := string(newSample(t, 3, 1).journal[0]) + "\x0a\x09tuple.seq\x12"
	for name, c := range map[string]struct {
		content       string
		notes, blanks int
	}{
		"w1.otlp.xz":   {packed, 1, 0},
		"state/counts": {packed, 0, 0},
		".DS_Store":    {packed, 0, 0},
		"debug.log":    {"Span #0\n     -> tuple.seq: Int(1)\n", 1, 0},
		"out.log":      {"\x1b[1mready\x1b[0m\r\n", 0, 0},
		"traces.tar":   {"w1.otlp" + strings.Repeat("\x00", 250) + "ustar\x00" + strings.Repeat("\x00", 600) + journal, 1, 0},
		"w1.otlp":      {"version https://git-lfs.github.com/spec/v1\n", 0, 1},
		"w2.otlp":      {packed, 0, 1},
		"w1.own.otlp":  {"text", 0, 0},
	} {
		folder := write(t, t.TempDir(), map[string]string{"good.jsonl": oneSpan, name: c.content})
		in, err := ReadBatches([]string{folder}, nil, &lineSink{}, nil)
		if err != nil || len(in.Notes) != c.notes || len(in.Blanks) != c.blanks {
			t.Errorf("%s: got %+v, %v", name, in, err)
		}
	}
}

func TestAFolderDoesNotHideADamagedFile(t *testing.T) {
	for name, content := range map[string]string{
		"middle.jsonl": oneSpan + "oops" + oneSpan,
		"head.jsonl":   oneSpan[5:],
		"head.otlp":    "junk!\x4a\x0f\x0a\x09tuple.seq\x12\x02\x18\x01",
	} {
		_, err := Read([]string{write(t, t.TempDir(), map[string]string{name: content})}, nil, func(*Span) {})
		if err == nil || !strings.Contains(err.Error(), name+": damaged record") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestANamedFileMustBeATrace(t *testing.T) {
	for content, want := range map[string]string{
		"":                                       "it is empty",
		" \r\n":                                  "it is empty",
		"name: subscription\n":                   "not a trace file",
		`{"level":"info"}`:                       "not a trace file",
		`{"data":["shop"],"total":1,"offset":0}`: "not a trace file",
		"\xfd7zXZ\x00\x00":                       "unpack it first",
		strings.Repeat("\x00", 257) + "ustar\x0000":                                     "tar archive",
		"\xff\xfe\x00\x00{\x00\x00\x00":                                                 "not a trace file",
		`{"name":"a","context":{"trace_id":"0x1","span_id":"0x2"},"start_time":"2026"}`: "not a trace file",
		`[{"traceId":"1","id":"2","binaryAnnotations":[]}]`:                             "Zipkin v1",
		`{"resourceLogs":[]}`:                                                           "OTLP logs",
		`{"resourceMetrics":[]}`:                                                        "OTLP metrics",
		`{"error":{"httpCode":404,"message":"No traces found"}}`:                        `an error from Jaeger, "No traces found"`,
		`{"data":null,"total":0,"errors":[{"code":404,"msg":"trace not found"}]}`:       `an error from Jaeger, "trace not found"`,
	} {
		path := filepath.Join(write(t, t.TempDir(), map[string]string{"x.otlp": content}), "x.otlp")
		if _, err := Read([]string{path}, nil, func(*Span) {}); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestReadingAllocatesNothingPerSpan(t *testing.T) {
	for form, record := range map[string][]byte{"journal": newSample(t, 4, 1).journal[0], "json": []byte(oneSpan)} {
		allocations := func(records int) float64 {
			data := bytes.Repeat(record, records)
			return testing.AllocsPerRun(3, func() {
				if _, err := Read([]string{"-"}, bytes.NewReader(data), func(*Span) {}); err != nil {
					t.Fatal(err)
				}
			})
		}
		if few, many := allocations(10), allocations(1000); many > few+50 {
			t.Errorf("%s: %v allocations for 10 records, and %v for 1000", form, few, many)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, records := range newSample(f, 5, 1).forms() {
		f.Add(records[0])
	}
	f.Add([]byte(oneSpan))
	f.Fuzz(checkBothReads)
}

func TestADamagedFirstLengthIsNotPassedOver(t *testing.T) {
	for name, record := range map[string]string{
		"key first":   "\x0a\x09tuple.seq\x12\x02\x18\x01",
		"value first": "\x12\x03\x18\x81\x01\x0a\x09tuple.seq",
		"compressed":  zstdMagic + "rest",
	} {
		folder := write(t, t.TempDir(), map[string]string{"good": oneSpan, "bad": "\xff\xff\xff\xff" + record})
		if _, err := Read([]string{folder}, nil, func(*Span) {}); err == nil || !strings.Contains(err.Error(), "bad: damaged record at byte offset 0") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
