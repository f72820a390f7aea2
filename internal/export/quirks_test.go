package export

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"google.golang.org/protobuf/encoding/protowire"
)

func TestAWriterThatGoesOnAfterATornRecord(t *testing.T) {
	s := newSample(t, 3, 3)
	forms := s.forms()
	for _, record := range s.journal {
		forms["zstd"] = append(forms["zstd"], framed(zstded(record[lengthSize:])))
	}
	for form, records := range forms {
		middle := bytes.TrimSuffix(records[1], []byte("}\n"))
		for cut := 1; cut < len(middle); cut += 1 + cut/60 {
			for _, before := range [][]byte{records[0], nil} {
				// Zeros are padding, a few bytes do not say what a file is, and whole resources under a wrong length are damage.
				if form != "json" && (cut <= 2 || before == nil && cut <= lengthSize+len(zstdMagic) || form == "journal" && cut > lengthSize && isWholeBatch(middle[lengthSize:cut])) {
					continue
				}
				data, want := slices.Concat(before, middle[:cut], records[2], records[0]), slices.Concat(s.lines[2], s.lines[0])
				if before != nil {
					want = slices.Concat(s.lines[0], want)
				}
				got, notes, err := readAll(data)
				quick, quickNotes, quickErr := readInBatches(data)
				note := []string{fmt.Sprintf("standard input: skipped 1 torn record that a writer went on after, at byte offset %d", len(before))}
				if err != nil || quickErr != nil || !slices.Equal(got, want) || !slices.Equal(quick.lines, want) || !slices.Equal(notes, note) || !slices.Equal(quickNotes, note) {
					t.Errorf("%s cut after %d of %d, from %d: got %d of %d spans, %q, %v, %v", form, cut, len(middle), len(before), len(got), len(want), notes, err, quickErr)
				}
			}
		}
	}
}

func TestAllThatProto3sJSONAllows(t *testing.T) {
	line := func(trace, span, end, blob string) []byte {
		return fmt.Appendf(nil, `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":%q,"spanId":%q,"parentSpanId":%[2]q,"endTimeUnixNano":%s,`+
			`"attributes":[{"key":"tuple.seq","value":{"intValue":%[3]s}},{"key":"b","value":{"bytesValue":%q}}]}]}]}]}`+"\n", trace, span, end, blob)
	}
	// In base64 without padding, this span id is also hex.
	trace, span, blob := bytes.Repeat([]byte{0xfb, 0xff}, 8), []byte{0x69, 0xb7, 0x1d, 0x79, 0xfd, 0x35, 0xdb, 0x7e}, []byte{0xfb, 0xff}
	want, _, err := readAll(line(hex.EncodeToString(trace), hex.EncodeToString(span), `"1700000000000000100"`, "+/8="))
	if err != nil || len(want) != 1 {
		t.Fatal(want, err)
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding, base64.RawStdEncoding, base64.RawURLEncoding} {
		for _, end := range []string{`"17000000000000001e2"`, `1.7000000000000001E+18`, `1700000000000000100.0`} {
			data := line(encoding.EncodeToString(trace), encoding.EncodeToString(span), end, encoding.EncodeToString(blob))
			got, _, err := readAll(data)
			quick, _, quickErr := readInBatches(data)
			if err != nil || quickErr != nil || !slices.Equal(got, want) || !slices.Equal(quick.lines, want) {
				t.Errorf("%s: got %q, %v, %v; want %q", data, got, err, quickErr, want)
			}
		}
	}
	for _, end := range []string{`"1.5"`, `1e20`, `1e999999999`, `"0x10"`} {
		if _, _, err := readAll(line("01", "01", end, "")); err == nil {
			t.Errorf("%s was read as a whole number", end)
		}
	}
}

func TestUnknownProtobufFieldsArePassedOver(t *testing.T) {
	field := func(number protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
	}
	batch := func(first, last []byte) []byte {
		in := func(number protowire.Number, parts ...[]byte) []byte {
			return field(number, first, slices.Concat(parts...), last)
		}
		seq := field(9, field(1, []byte("tuple.seq")), field(2, []byte{3 << 3, 7}, last), last)
		return slices.Concat(first, in(1, in(2, in(2, field(2, []byte("spanspan")), seq))), last)
	}
	want, _, err := readAll(batch(nil, nil))
	if err != nil || len(want) != 1 {
		t.Fatal(want, err)
	}
	group := protowire.AppendGroup(protowire.AppendTag(nil, 90, protowire.StartGroupType), 90, field(1, []byte("x")))
	for _, unknown := range [][]byte{field(90, []byte("later")), protowire.AppendVarint(protowire.AppendTag(nil, 90, protowire.VarintType), 1), group} {
		for _, record := range [][]byte{batch(nil, unknown), batch(unknown, nil)} {
			for _, data := range [][]byte{record, framed(record)} {
				if got, _, err := readAll(data); err != nil || !slices.Equal(got, want) {
					t.Errorf("%x: got %q, %v", data, got, err)
				}
			}
		}
	}
}

func TestAJSONErrorGivesItsOwnOffset(t *testing.T) {
	ballast := strings.Repeat(`{"resource":{"attributes":[{"key":"`+strings.Repeat("k", 1000)+`"}]}},`, wholeDocument/1000)
	for name, text := range map[string]string{
		"a later line":    oneSpan + "\n" + `{"resourceSpans":[{"resource":{}, @}]}`,
		"a wrong value":   oneSpan + "\n" + `{"resourceSpans":[{"scopeSpans":[{"spans":[{"spanId":@"no id"}]}]}]}`,
		"a long document": `{"resourceSpans":[` + ballast + `{"resource":{} @"x"}]}`,
		"a quote too few": `{"resourceSpans":[{"schemaUrl":"a,"@b":1}]}` + "\n" + oneSpan,
	} {
		want, data := strings.Index(text, "@"), strings.Replace(text, "@", "", 1)
		if _, _, err := readAll([]byte(data)); !strings.Contains(fmt.Sprint(err), fmt.Sprintf("at byte offset %d: ", want)) {
			t.Errorf("%s: got %.200v, want offset %d", name, err, want)
		}
	}
}

func TestRecordsWithoutEndAreRefusedOnEveryCore(t *testing.T) {
	for _, empty := range []string{"{}\n", `{"resourceSpans":[]}` + "\n", "[]"} {
		if _, err := ReadBatches([]string{"-"}, endless(oneSpan+"\n", empty), &lineSink{}, nil); !strings.Contains(fmt.Sprint(err), errEmpties.Error()) {
			t.Errorf("%q: got %v", empty, err)
		}
	}
	for name, zeros := range map[string]string{"zeros": "\x00", "zeros in gzip": string(gzipped(make([]byte, 16<<10)))} {
		if _, err := ReadBatches([]string{"-"}, endless("", zeros), &lineSink{}, nil); !errors.Is(err, errPadding) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAJournalOfLargeValuesThatRepeatIsRead(t *testing.T) {
	traces := ptrace.NewTraces()
	traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty().SetName(strings.Repeat("x", 8<<20))
	record := framed(zstded(sampleOf(t, 1, func() ptrace.Traces { return traces }).journal[0][lengthSize:]))
	const records = 2 * freeExpansion / (8 << 20)
	if got, _, err := readInBatches(bytes.Repeat(record, records)); err != nil || len(got.lines) != records {
		t.Errorf("got %d spans, %v", len(got.lines), err)
	}
}
