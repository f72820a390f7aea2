package export

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// lineSink keeps a line for each span. Attributes vary if their keys are of even length.
type lineSink struct {
	lines             []string
	patterned, broken int
	blank             bool
}

type lineBatch struct {
	sink    *lineSink
	pending lineSink
}

func (s *lineSink) NewBatch() Batch      { return &lineBatch{sink: s} }
func (*lineSink) Varies(key []byte) bool { return len(key)%2 == 0 }
func (b *lineBatch) Discard()            { b.pending = lineSink{} }

func (b *lineBatch) Add(s *Span) {
	if b.pending.lines = append(b.pending.lines, spanLine(s)); s.Pattern == nil {
		return
	}
	steady := slices.Clone(s.Attributes)
	for i := range steady {
		if b.sink.Varies(steady[i].Key) {
			steady[i].Number, steady[i].Text = 0, nil
		}
	}
	promise := attributesText(steady)
	if b.pending.patterned++; s.Pattern.Memo != nil && s.Pattern.Memo != promise {
		b.pending.broken++
	}
	s.Pattern.Memo = promise
}

func (b *lineBatch) Commit() {
	s := b.sink
	s.lines, s.patterned, s.broken = append(s.lines, b.pending.lines...), s.patterned+b.pending.patterned, s.broken+b.pending.broken
	b.Discard()
}

// alike has spans that differ from a few models as a recorder's do: in ids, times and some values.
func (g generator) alike(spans int) ptrace.Traces {
	traces, models := ptrace.NewTraces(), ptrace.NewSpanSlice()
	for range 3 {
		model := models.AppendEmpty()
		g.fillSpan(model)
		model.Links().RemoveIf(func(ptrace.SpanLink) bool { return g.IntN(8) > 0 })
		model.Events().RemoveIf(func(ptrace.SpanEvent) bool { return g.IntN(4) > 0 })
		model.Attributes().RemoveIf(func(string, pcommon.Value) bool { return g.IntN(2) > 0 })
	}
	list := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans()
	for range spans {
		s := list.AppendEmpty()
		models.At(g.IntN(models.Len())).CopyTo(s)
		trace, id := g.ids()
		s.SetTraceID(trace)
		s.SetSpanID(id)
		s.SetEndTimestamp(pcommon.Timestamp(g.Uint64()))
		s.Attributes().PutInt("number", int64(g.Uint64())>>[]int{0, 50, 50}[g.IntN(3)])
		s.Attributes().PutStr("text", fmt.Sprintf("%08x", g.Uint32()))
		s.Attributes().PutInt("steady int?", int64(g.IntN(2)))
		s.Attributes().PutStr("word?", []string{"ack", "tcp"}[g.IntN(2)])
	}
	return traces
}

func alikeSample(t testing.TB, seed uint64, records, spans int) sample {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	return sampleOf(t, records, func() ptrace.Traces { return g.alike(spans) })
}

// batchForms adds the journal with each record compressed.
func (s sample) batchForms(t *testing.T) map[string][][]byte {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<16))
	if err != nil {
		t.Fatal(err)
	}
	forms := s.forms()
	for _, record := range s.journal {
		frame := encoder.EncodeAll(record[lengthSize:], nil)
		forms["zstd"] = append(forms["zstd"], append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...))
	}
	return forms
}

func readInBatches(data []byte) (sink *lineSink, notes []string, err error) {
	sink = &lineSink{}
	in, err := ReadBatches([]string{"-"}, bytes.NewReader(data), sink, nil)
	sink.blank = len(in.Blanks) > 0
	return sink, in.Notes, err
}

func TestBatchesAgreeWithPdata(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	patterned, spans := 0, 0
	for seed := range uint64(8) {
		runtime.GOMAXPROCS(1 + int(seed%4))
		for _, s := range []sample{newSample(t, seed, 20), alikeSample(t, seed, 1+int(seed%3*2), 600)} {
			want := slices.Concat(s.lines...)
			for form, records := range s.batchForms(t) {
				got, notes, err := readInBatches(slices.Concat(records...))
				if err != nil || len(notes) > 0 || got.broken > 0 || !slices.Equal(got.lines, want) {
					t.Fatalf("seed %d, %s: got %d spans of %d, %d unlike their pattern, notes %q, error %v", seed, form, len(got.lines), len(want), got.broken, notes, err)
				}
				patterned += got.patterned
			}
			spans += len(want)
			if lines, ok := scanLines(slices.Concat(s.json...)); !ok || !slices.Equal(lines, want) {
				t.Fatalf("seed %d: the line scanner gave up, or differs", seed)
			}
		}
	}
	if patterned < spans/3 {
		t.Errorf("only %d of %d spans had a pattern", patterned, spans)
	}
}

func scanLines(data []byte) (lines []string, ok bool) {
	out := scratch{visit: func(s *Span) { lines = append(lines, spanLine(s)) }}
	ok = new(lineScanner).scan(&out, data)
	return lines, ok
}

// Every bit of a span is flipped in turn, after the span itself was learned.
func TestLayoutsAgreeWithTheGeneralScannerOnNearMisses(t *testing.T) {
	matched := 0
	for seed := range uint64(12) {
		record := alikeSample(t, seed, 1, 1).journal[0][lengthSize:]
		model := firstField(firstField(firstField(record, resourceSpansTag), 2<<3|delimited), 2<<3|delimited)
		sink := &lineSink{}
		batch := sink.NewBatch()
		quick := scratch{visit: batch.Add, layouts: layouts{varies: sink.Varies}}
		var want []string
		general := scratch{visit: func(s *Span) { want = append(want, spanLine(s)) }}
		for bit := range 8 * len(model) {
			data := slices.Clone(model)
			data[bit/8] ^= 1 << (bit % 8)
			for _, data := range [][]byte{model, data}[min(bit, 1):] {
				if quick.protoSpan(data) != general.protoSpan(data) {
					t.Fatalf("seed %d, bit %d: only one finds %x sound", seed, bit, data)
				}
			}
		}
		if batch.Commit(); sink.broken > 0 || !slices.Equal(sink.lines, want) {
			t.Fatalf("seed %d: the spans differ", seed)
		}
		matched += sink.patterned
	}
	if matched < 1000 {
		t.Errorf("only %d spans had a pattern", matched)
	}
}

var jsonEdits = []string{
	"", " ", "\n", "\x00", `\`, `"`, ",", ":", "{", "}", "[", "]", "-", "0", "9", "e", ".", "null", `\u0041`, `\ud83c`, "\xff", "=", "+",
	`"spanId":"01",`, `"span_id":"02",`, `"\u0073panId":"03",`, `"attributes":[],`, `"attributes":null,`, `"links":[{"spanId":"4"}],`,
	`"key":"k",`, `"value":{},`, `"intValue":7,`, `"intValue":"18446744073709551615",`, `"stringValue":null,`, `"values":[],`,
	`"resource":{},`, `"spans":[],`, `"scopeSpans":[],`, `"endTimeUnixNano":1e3,`, `"name":[[1.5e-3,true]],`, `"resourceSpans":[],`,
}

func (g generator) editJSON(data []byte) []byte {
	at, edit := g.IntN(len(data)), jsonEdits[g.IntN(len(jsonEdits))]
	if strings.Contains(edit, `":`) {
		at += bytes.IndexByte(data[at:], '{') + 1
		return slices.Concat(data[:at], []byte(edit), data[at:])
	}
	return slices.Concat(data[:at], []byte(edit), data[at+g.IntN(2):])
}

func TestWhatTheLineScannerTakesTheGeneralReaderReadsAlike(t *testing.T) {
	taken := 0
	for seed := range uint64(60) {
		g, line := generator{rand.New(rand.NewPCG(seed, 1))}, alikeSample(t, seed, 1, 2).json[0]
		for range 200 {
			data := g.editJSON(line)
			got, ok := scanLines(data)
			if !ok {
				continue
			}
			taken++
			if want, notes, err := readAll(data); err != nil || len(notes) > 0 || !slices.Equal(got, want) {
				t.Fatalf("seed %d: notes %q, error %v, for %s\n got %q\nwant %q", seed, notes, err, data, got, want)
			}
		}
	}
	if taken < 1000 {
		t.Errorf("the line scanner took only %d lines", taken)
	}
}

// The files are of several jobs, so that damage is met while later ones are under way.
func TestBatchesMeetDamageAsReadDoes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	s, g := alikeSample(t, 1, 4, 10), generator{rand.New(rand.NewPCG(1, 2))}
	// Long names make the files large without making them slow.
	ballast := sampleOf(t, 1, func() ptrace.Traces {
		traces, name := g.alike(1), make([]byte, jobSize/2)
		for i := range name {
			name[i] = 'a' + byte(g.IntN(26))
		}
		traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0).SetName(string(name))
		return traces
	})
	for form, sound := range s.batchForms(t) {
		long := ballast.batchForms(t)[form]
		for round := range 30 {
			records := slices.Repeat(slices.Concat(sound, long), 8)
			for range 1 + g.IntN(2) {
				record := &records[g.IntN(len(records))]
				switch *record = slices.Clone(*record); g.IntN(4) {
				case 0:
					*record = (*record)[:1+g.IntN(len(*record))]
				case 1:
					*record = append(binary.BigEndian.AppendUint32(nil, 0), *record...)
				case 2:
					*record = g.editJSON(*record)
				default:
					(*record)[g.IntN(len(*record))] ^= 1 << g.IntN(8)
				}
			}
			data := slices.Concat(records...)
			data = data[:len(data)-g.IntN(2)*g.IntN(len(data)/2)]
			want, wantNotes, wantErr := readAll(data)
			got, notes, err := readInBatches(data)
			if got.blank && wantErr != nil {
				continue // zeros are damage only to Read
			}
			if fmt.Sprint(notes, err) != fmt.Sprint(wantNotes, wantErr) || err == nil && !slices.Equal(got.lines, want) {
				t.Fatalf("%s, round %d: got %d spans, %q, %v; want %d, %q, %v", form, round, len(got.lines), notes, err, len(want), wantNotes, wantErr)
			}
		}
	}
}
