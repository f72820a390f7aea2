package tracing

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

// repeatable returns an unopened Recorder whose ids and times are always the same.
func repeatable(p Process) *Recorder {
	r := Discard(p)
	now := int64(1_800_000_000e9)
	r.clock = func() int64 { now += 1500; return now }
	r.ids = idSource{state: 1}
	return r
}

// history draws events whose sizes fall on both sides of protobuf's length steps.
type history struct {
	*rand.Rand
	spans []Span
}

func (h *history) size() int { return h.IntN([]int{1, 4, 4, 4, 4, 4, 20, 20, 300, 300}[h.IntN(10)]) }

func (h *history) number() int64 { return int64(h.Uint64() >> h.IntN(65)) }

func (h *history) task() int { return h.IntN(9) } // 0, 7 and 8 are unknown

func (h *history) span() Span { return h.spans[h.IntN(len(h.spans))] }

func (h *history) text() string {
	return strings.Repeat([]string{"a", "é", "\xff", "\uFFFD", "\x00", strings.Repeat("long", 20)}[h.IntN(6)], h.size())
}

func (h *history) emit() Emit {
	e := Emit{Task: h.task(), Stream: h.text(), Digest: h.Uint64(), MessageID: h.text(), Attempt: h.size(), Values: []byte(h.text())}
	for range h.size() {
		e.Targets = append(e.Targets, int(h.number()))
	}
	for range h.size() {
		e.Anchors = append(e.Anchors, h.span())
	}
	if h.IntN(2) == 0 {
		e.Previous = h.span()
	}
	return e
}

func (h *history) recordOne(r *Recorder) {
	switch h.IntN(12) {
	case 0, 1, 2:
		h.spans = append(h.spans, r.Emit(h.emit()))
	case 3, 4:
		t := Transfer{Emit: h.span(), Source: h.task(), Task: h.task(), Local: h.IntN(2) == 0, Digest: h.Uint64(), Key: []byte(h.text())}
		t.Emit.End += h.Int64N(1e6) // as if from a clock that is ahead
		h.spans = append(h.spans, r.Transfer(t))
	case 5:
		r.Ack(h.task(), h.span())
	case 6:
		r.Fail(h.task(), h.span(), h.text())
	case 7:
		r.Drop(h.task(), h.span(), []DropReason{DropMoved, DropLink, DropStopped}[h.IntN(3)])
	case 8:
		r.Settle(h.task(), h.span(), []Outcome{Acked, Failed, TimedOut, Abandoned}[h.IntN(4)], h.Uint64())
	case 9:
		r.GiveUp(h.task(), h.span(), h.text())
		r.Error(h.task(), h.text())
	case 10:
		r.Assign(h.number(), map[string][]int{h.text(): {h.task()}})
	default:
		r.Reap(h.text(), h.number())
		r.Fault(h.text())
	}
}

func recordHistory(t *testing.T, seed uint64, use func(*Recorder, Process)) []decoded {
	r, path := mustOpen(t, func(path string, p Process, fatal func(error)) (*Recorder, error) {
		return repeatable(p).open(path, Storage{}, p, fatal, use)
	})
	h := history{Rand: rand.New(rand.NewPCG(seed, 0)), spans: []Span{{}}}
	for range 2000 {
		h.recordOne(r)
	}
	mustStop(t, r)
	return readSpans(t, path)
}

// withoutAttributes copies the rest of a span. The order of attributes is free.
func withoutAttributes(d decoded) ptrace.Span {
	span := ptrace.NewSpan()
	d.CopyTo(span)
	span.Attributes().Clear()
	return span
}

func requireEqualSpans(t *testing.T, got, want []decoded) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d spans, want %d", len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		if !reflect.DeepEqual([]any{g.scope, g.resource, g.attrs}, []any{w.scope, w.resource, w.attrs}) {
			t.Fatalf("span %d:\n got %v %v %v\nwant %v %v %v", i+1, g.scope, g.resource, g.attrs, w.scope, w.resource, w.attrs)
		}
		if !reflect.DeepEqual(withoutAttributes(g), withoutAttributes(w)) {
			t.Fatalf("span %d (%s) differs in its name, ids, times, kind, flags, status or links", i+1, w.Name())
		}
	}
}

func TestJournalAndSDKGiveEqualSpans(t *testing.T) {
	for seed := range uint64(3) {
		spans := recordHistory(t, seed, (*Recorder).useJournal)
		requireEqualSpans(t, spans, recordHistory(t, seed, (*Recorder).useSDK))
		mostLinks := 0
		for _, span := range spans {
			mostLinks = max(mostLinks, span.Links().Len())
		}
		if mostLinks < 200 {
			t.Errorf("seed %d: no span has more than %d links", seed, mostLinks)
		}
	}
}

func TestSamplingAndLimitVariablesChangeNothing(t *testing.T) {
	want := recordHistory(t, 1, (*Recorder).useJournal)
	t.Setenv("OTEL_TRACES_SAMPLER", "always_off")
	t.Setenv("OTEL_SDK_DISABLED", "true")
	t.Setenv("OTEL_SERVICE_NAME", "other")
	for _, name := range []string{
		"ATTRIBUTE_VALUE_LENGTH_LIMIT", "ATTRIBUTE_COUNT_LIMIT", "SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT",
		"SPAN_ATTRIBUTE_COUNT_LIMIT", "SPAN_LINK_COUNT_LIMIT", "LINK_ATTRIBUTE_COUNT_LIMIT",
		"BSP_MAX_QUEUE_SIZE", "BSP_MAX_EXPORT_BATCH_SIZE", "BSP_EXPORT_TIMEOUT", "BSP_SCHEDULE_DELAY",
	} {
		t.Setenv("OTEL_"+name, "1")
	}
	requireEqualSpans(t, recordHistory(t, 1, (*Recorder).useJournal), want)
	requireEqualSpans(t, recordHistory(t, 1, (*Recorder).useSDK), want)
}

func TestResourceAttributesAddButDoNotRename(t *testing.T) {
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "team=a%20b,odd=%ff,service.name=x,service.instance.id=y,tuple.run=z")
	want := attrMap{"team": "a b", "odd": "\uFFFD", "service.name": "subscription", "service.instance.id": "w1-abcd", "tuple.run": "run-1"}
	forEachSink(t, func(t *testing.T, open opener) {
		_, path := mustOpen(t, open)
		if got := readSpans(t, path)[0].resource; !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
