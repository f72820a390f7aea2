package export

import (
	"slices"
	"testing"
)

func TestDecoderCommitsARecordWholeOrNotAtAll(t *testing.T) {
	s := alikeSample(t, 1, 3, 50)
	forms := s.batchForms(t)
	for form, content := range map[string]func(i int) []byte{
		"protobuf": func(i int) []byte { return s.journal[i][lengthSize:] },
		"zstd":     func(i int) []byte { return forms["zstd"][i][lengthSize:] },
		"JSON":     func(i int) []byte { return append([]byte("\n "), s.json[i]...) },
	} {
		sink := &lineSink{}
		d := NewDecoder(sink)
		for i := range s.lines {
			record := content(i)
			for _, bad := range [][]byte{record[:len(record)-3], append(slices.Clone(record), "\x0a\x7f"...)} {
				if latest, err := d.Decode(bad); err == nil || latest != 0 {
					t.Errorf("%s: a damaged record gave %d, %v", form, latest, err)
				}
			}
			var want int64
			general := scratch{visit: func(span *Span) { want = max(want, span.End) }}
			if err := general.protoTraces(s.journal[i][lengthSize:]); err != nil {
				t.Fatal(err)
			}
			if latest, err := d.Decode(record); err != nil || latest != want {
				t.Errorf("%s: got %d, %v; want %d", form, latest, err, want)
			}
		}
		if want := slices.Concat(s.lines...); sink.broken > 0 || !slices.Equal(sink.lines, want) {
			t.Errorf("%s: got %d spans, want %d", form, len(sink.lines), len(want))
		}
	}
}

func TestDecoderTakesEmptyRequestsButNoOtherSignal(t *testing.T) {
	d := NewDecoder(&lineSink{})
	for record, isSound := range map[string]bool{
		"": true, "{}": true, `{"resourceSpans":[]}`: true, "\x0a\x00": true,
		`{"resourceLogs":[]}`: false, `{"level":"info"}`: false, "[]": false, "text": false,
	} {
		if latest, err := d.Decode([]byte(record)); latest != 0 || (err == nil) != isSound {
			t.Errorf("%q gave %d, %v", record, latest, err)
		}
	}
}
