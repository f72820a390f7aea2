package export

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// The readers are held against pdata, the Collector's own library. Both sides
// write each span as one line of text.

func spanLine(s *Span) string {
	return fmt.Sprintf("%s %x %016x %016x %d %x %s %d", attributesText(s.Resource.Attributes), s.Trace, s.ID, s.Parent, s.End, s.Links, attributesText(s.Attributes), s.DroppedAttributes)
}

func attributesText(list []Attribute) string {
	var parts []string
	for _, a := range list {
		parts = append(parts, valueText(Value{Kind: String, Text: a.Key}), valueText(a.Value))
	}
	return fmt.Sprint(parts)
}

func valueText(v Value) string {
	var items []string
	for _, item := range v.Items {
		items = append(items, valueText(item))
	}
	return fmt.Sprintf("(%d %d %q %v)", v.Kind, v.Number, v.Text, items)
}

func pdataLines(traces ptrace.Traces) (lines []string) {
	number := func(id pcommon.SpanID) uint64 { return binary.BigEndian.Uint64(id[:]) }
	for _, group := range traces.ResourceSpans().All() {
		for _, scope := range group.ScopeSpans().All() {
			for _, s := range scope.Spans().All() {
				span := Span{
					Resource: &Resource{Attributes: pdataAttributes(group.Resource().Attributes())},
					Ref:      Ref{s.TraceID(), number(s.SpanID())}, Parent: number(s.ParentSpanID()),
					End: int64(s.EndTimestamp()), Attributes: pdataAttributes(s.Attributes()), DroppedAttributes: s.DroppedAttributesCount(),
				}
				for _, link := range s.Links().All() {
					span.Links = append(span.Links, Ref{link.TraceID(), number(link.SpanID())})
				}
				lines = append(lines, spanLine(&span))
			}
		}
	}
	return lines
}

func pdataAttributes(m pcommon.Map) (list []Attribute) {
	for key, v := range m.All() {
		list = append(list, Attribute{[]byte(key), pdataValue(v)})
	}
	return list
}

func pdataValue(v pcommon.Value) (value Value) {
	switch v.Type() {
	case pcommon.ValueTypeStr:
		value = Value{Kind: String, Text: []byte(v.Str())}
	case pcommon.ValueTypeBytes:
		value = Value{Kind: Bytes, Text: v.Bytes().AsRaw()}
	case pcommon.ValueTypeInt:
		value = Value{Kind: Int, Number: v.Int()}
	case pcommon.ValueTypeDouble:
		value = Value{Kind: Double, Number: int64(math.Float64bits(v.Double()))}
	case pcommon.ValueTypeBool:
		if value.Kind = Bool; v.Bool() {
			value.Number = 1
		}
	case pcommon.ValueTypeSlice:
		value.Kind = Array
		for _, item := range v.Slice().All() {
			value.Items = append(value.Items, pdataValue(item))
		}
	case pcommon.ValueTypeMap:
		value.Kind = Map
		for _, entry := range pdataAttributes(v.Map()) {
			value.Items = append(value.Items, Value{Kind: String, Text: entry.Key}, entry.Value)
		}
	}
	return value
}

type generator struct{ *rand.Rand }

func (g generator) text() string {
	pieces := []string{"a", "tuple.", `"`, `\`, "{", "}", "\n", "é", "🌩", strings.Repeat("long ", 40)}
	var text strings.Builder
	for range g.IntN(5) {
		text.WriteString(pieces[g.IntN(len(pieces))])
	}
	return text.String()
}

func (g generator) ids() (trace pcommon.TraceID, span pcommon.SpanID) {
	if g.IntN(5) > 0 {
		binary.BigEndian.PutUint64(trace[g.IntN(9):], g.Uint64())
		binary.BigEndian.PutUint64(span[:], g.Uint64()>>g.IntN(64))
	}
	return trace, span
}

func (g generator) fillMap(m pcommon.Map, depth int) {
	for range g.IntN(5) {
		g.fillValue(m.PutEmpty(g.text()), depth)
	}
}

func (g generator) fillValue(v pcommon.Value, depth int) {
	switch kind := g.IntN(8); {
	case kind == 0:
		v.SetStr(g.text())
	case kind == 1:
		v.SetInt(int64(g.Uint64()) >> g.IntN(64))
	case kind == 2:
		v.SetBool(g.IntN(2) == 0)
	case kind == 3:
		v.SetDouble(g.NormFloat64())
	case kind == 4:
		v.SetEmptyBytes().FromRaw([]byte(g.text() + "\xff"))
	case kind == 5 && depth < 3:
		g.fillMap(v.SetEmptyMap(), depth+1)
	case kind == 6 && depth < 3:
		items := v.SetEmptySlice()
		for range g.IntN(4) {
			g.fillValue(items.AppendEmpty(), depth+1)
		}
	}
}

func (g generator) traces() ptrace.Traces {
	traces := ptrace.NewTraces()
	for range 1 + g.IntN(3) {
		group := traces.ResourceSpans().AppendEmpty()
		group.SetSchemaUrl(g.text())
		g.fillMap(group.Resource().Attributes(), 0)
		for range 1 + g.IntN(2) {
			scope := group.ScopeSpans().AppendEmpty()
			g.fillMap(scope.Scope().Attributes(), 0)
			for range 1 + g.IntN(3) {
				g.fillSpan(scope.Spans().AppendEmpty())
			}
		}
	}
	return traces
}

func (g generator) fillSpan(s ptrace.Span) {
	trace, id := g.ids()
	_, parent := g.ids()
	s.SetTraceID(trace)
	s.SetSpanID(id)
	s.SetParentSpanID(parent)
	s.SetName(g.text())
	s.SetKind(ptrace.SpanKind(g.IntN(6)))
	s.SetFlags(g.Uint32())
	s.SetDroppedAttributesCount(s.Flags() % 3)
	s.SetStartTimestamp(pcommon.Timestamp(g.Uint64()))
	s.SetEndTimestamp(pcommon.Timestamp(g.Uint64() >> g.IntN(65)))
	s.Status().SetMessage(g.text())
	g.fillMap(s.Attributes(), 0)
	g.fillMap(s.Events().AppendEmpty().Attributes(), 0)
	for range g.IntN(3) {
		link := s.Links().AppendEmpty()
		trace, id = g.ids()
		link.SetTraceID(trace)
		link.SetSpanID(id)
		g.fillMap(link.Attributes(), 0)
	}
}

// sample is one export in both forms, as records, with the spans of each record.
type sample struct {
	journal, json [][]byte
	lines         [][]string
}

func newSample(t testing.TB, seed uint64, records int) sample {
	return sampleOf(t, records, generator{rand.New(rand.NewPCG(seed, 0))}.traces)
}

func sampleOf(t testing.TB, records int, next func() ptrace.Traces) (s sample) {
	for range records {
		traces := next()
		proto, err := new(ptrace.ProtoMarshaler).MarshalTraces(traces)
		if err != nil {
			t.Fatal(err)
		}
		json, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
		if err != nil {
			t.Fatal(err)
		}
		s.journal = append(s.journal, append(binary.BigEndian.AppendUint32(nil, uint32(len(proto))), proto...))
		s.json, s.lines = append(s.json, append(json, '\n')), append(s.lines, pdataLines(traces))
	}
	return s
}

func (s sample) forms() map[string][][]byte {
	return map[string][][]byte{"journal": s.journal, "json": s.json}
}

func readAll(data []byte) (lines, notes []string, err error) {
	notes, err = Read([]string{"-"}, bytes.NewReader(data), func(s *Span) { lines = append(lines, spanLine(s)) })
	return lines, notes, err
}

func TestReadersAgreeWithPdata(t *testing.T) {
	for seed := range uint64(100) {
		// Some samples are longer than the read buffer, so that records straddle its end.
		s := newSample(t, seed, 1+int(seed%5*10))
		want := slices.Concat(s.lines...)
		for form, records := range s.forms() {
			got, notes, err := readAll(slices.Concat(records...))
			if err != nil || len(notes) > 0 || len(got) != len(want) {
				t.Fatalf("seed %d, %s: got %d spans of %d, notes %q, error %v", seed, form, len(got), len(want), notes, err)
			}
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("seed %d, %s:\n got %s\nwant %s", seed, form, got[i], want[i])
				}
			}
		}
	}
}
