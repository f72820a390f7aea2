package tracing

import (
	"encoding/binary"
	"reflect"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

type attrMap = map[string]any

const topologyJSON = `{"name":"subscription","timeout_ms":5000,"max_pending":1,"components":[` +
	`{"id":"TestBoltDouble","kind":"bolt","tasks":[1,2,3],"streams":{}},` +
	`{"id":"TestBoltOrig","kind":"bolt","tasks":[4,5],"streams":{}},` +
	`{"id":"testSpout","kind":"spout","tasks":[6],"streams":{"default":["modVal","val"]}}]}`

func recordEveryOp(r *Recorder) {
	r.Meet("launcher-1", "w1-abcd", "w2-ef01")
	r.Assign(3, map[string][]int{"w1-abcd": {4, 6}, "w2-ef01": nil})
	root := r.Emit(Emit{Task: 6, Stream: "default", Targets: []int{1, 4}, Digest: 0xabc, MessageID: "7", Attempt: 1, Values: []byte("[7,7]")})
	local := r.Transfer(Transfer{Emit: root, Source: 6, Task: 4, Local: true, Digest: 0xabc, Key: []byte("7")})
	remote := r.Transfer(Transfer{Emit: root, Source: 6, Task: 1, Digest: 0xabc})
	r.Emit(Emit{Task: 4, Stream: "joined", Anchors: []Span{local, remote}, Previous: root})
	r.Ack(4, local)
	r.Fail(1, remote, "no")
	r.Drop(1, root, DropLink)
	r.Settle(6, root, Failed, 5)
	replay := r.Emit(Emit{Task: 6, Stream: "default", MessageID: "7", Attempt: 2, Previous: root})
	r.Settle(6, replay, Acked, 0xfedcba9876543210)
	r.Settle(6, replay, TimedOut, 0)
	r.GiveUp(6, replay, "too often")
	r.Error(4, "panic")
	r.Reap("w2-ef01", 42)
	r.Fault("join@1s")
	r.FaultAt("w2-ef01", "kill:w2@1s")
	r.Restart(4, "died")
	r.FailForRestart(4, local, "restarted")
	r.StrayAnswer(4, "acked a heartbeat")
	r.StrayAnchor(4, "anchored to a heartbeat")
	r.Burst(6, "too many")
	r.Meet("w2-ef01", "with a space", "")
}

// everyOp is what recordEveryOp must give. Spans are referred to by number, and
// attrs leaves out "tuple." and tuple.seq.
var everyOp = []struct {
	name, service       string
	parent, link, since int
	failed              bool
	attrs               attrMap
}{
	{name: "start w1", service: "subscription", attrs: attrMap{"op": "start", "contract": 2, "worker": "w1", "topology": topologyJSON, "joined": "w0-1234", "peers": []any{"launcher-1"}}},
	{name: "assign", service: "subscription", parent: 1, attrs: attrMap{"op": "assign", "epoch": 3, "assignment": `{"w1-abcd":[4,6],"w2-ef01":[]}`, "peers": []any{"w2-ef01"}}},
	{name: "emit default [6]", service: "testSpout", attrs: attrMap{"op": "emit", "task": 6, "stream": "default", "targets": []any{1, 4}, "digest": "0000000000000abc", "message_id": "7", "attempt": 1, "values": "[7,7]"}},
	{name: "transfer 6→4 local", service: "TestBoltOrig", parent: 3, since: 3, attrs: attrMap{"op": "transfer", "task": 4, "transport": "local", "digest": "0000000000000abc", "key": "7"}},
	{name: "transfer 6→1 tcp", service: "TestBoltDouble", parent: 3, since: 3, attrs: attrMap{"op": "transfer", "task": 1, "transport": "tcp", "digest": "0000000000000abc"}},
	{name: "emit joined [4]", service: "TestBoltOrig", parent: 4, link: 5, attrs: attrMap{"op": "emit", "task": 4, "stream": "joined", "targets": []any{}, "digest": "0000000000000000", "anchors": 2}},
	{name: "ack [4]", service: "TestBoltOrig", parent: 4, since: 4, attrs: attrMap{"op": "ack", "task": 4}},
	{name: "fail [1]", service: "TestBoltDouble", parent: 5, since: 5, failed: true, attrs: attrMap{"op": "fail", "task": 1, "reason": "no"}},
	{name: "drop link [1]", service: "TestBoltDouble", parent: 3, since: 3, failed: true, attrs: attrMap{"op": "drop", "task": 1, "reason": "link"}},
	{name: "settle failed", service: "testSpout", parent: 3, since: 3, failed: true, attrs: attrMap{"op": "settle", "task": 6, "outcome": "failed"}},
	{name: "emit default [6]", service: "testSpout", link: 3, attrs: attrMap{"op": "emit", "task": 6, "stream": "default", "targets": []any{}, "digest": "0000000000000000", "message_id": "7", "attempt": 2}},
	{name: "settle acked", service: "testSpout", parent: 11, since: 11, attrs: attrMap{"op": "settle", "task": 6, "outcome": "acked", "receipt": "fedcba9876543210"}},
	{name: "settle timed_out", service: "testSpout", parent: 11, since: 11, failed: true, attrs: attrMap{"op": "settle", "task": 6, "outcome": "timed_out", "receipt": "0000000000000000"}},
	{name: "give_up [6]", service: "testSpout", parent: 11, failed: true, attrs: attrMap{"op": "give_up", "task": 6, "reason": "too often"}},
	{name: "error continued [4]", service: "TestBoltOrig", parent: 1, failed: true, attrs: attrMap{"op": "error", "task": 4, "reason": "panic", "outcome": "continued"}},
	{name: "reap", service: "subscription", parent: 1, attrs: attrMap{"op": "reap", "process": "w2-ef01", "last_seq": 42}},
	{name: "fault", service: "subscription", parent: 1, attrs: attrMap{"op": "fault", "reason": "join@1s"}},
	{name: "fault", service: "subscription", parent: 1, attrs: attrMap{"op": "fault", "reason": "kill:w2@1s", "process": "w2-ef01"}},
	{name: "error restarted [4]", service: "TestBoltOrig", parent: 1, failed: true, attrs: attrMap{"op": "error", "task": 4, "reason": "died", "outcome": "restarted"}},
	{name: "fail restarted [4]", service: "TestBoltOrig", parent: 4, since: 4, failed: true, attrs: attrMap{"op": "fail", "task": 4, "reason": "restarted", "outcome": "restarted"}},
	{name: "stray_answer [4]", service: "TestBoltOrig", parent: 1, failed: true, attrs: attrMap{"op": "stray_answer", "task": 4, "reason": "acked a heartbeat"}},
	{name: "stray_anchor [4]", service: "TestBoltOrig", parent: 1, failed: true, attrs: attrMap{"op": "stray_anchor", "task": 4, "reason": "anchored to a heartbeat"}},
	{name: "burst [6]", service: "testSpout", parent: 1, attrs: attrMap{"op": "burst", "task": 6, "reason": "too many"}},
	{name: "stop aborted", service: "subscription", parent: 1, attrs: attrMap{"op": "stop", "reason": "aborted", "cause": "why", "peers": []any{"with a space", ""}}},
}

func TestEveryOpGivesTheContractsSpan(t *testing.T) {
	r, path := mustOpen(t, func(path string, p Process, fatal func(error)) (*Recorder, error) {
		p.Joined, p.Peers = "w0-1234", []string{"launcher-1"}
		return repeatable(p).open(path, Storage{}, p, fatal, (*Recorder).useJournal)
	})
	recordEveryOp(r)
	if err := r.StopFor(Aborted, "why"); err != nil {
		t.Fatal(err)
	}
	spans := readSpans(t, path)
	if len(spans) != len(everyOp) {
		t.Fatalf("got %d spans, want %d", len(spans), len(everyOp))
	}
	traces := map[pcommon.TraceID]bool{}
	for i, want := range everyOp {
		got := spans[i]
		check := func(what string, got, want any) {
			if !reflect.DeepEqual(got, want) {
				t.Errorf("span %d: %s is %v, want %v", i+1, what, got, want)
			}
		}
		attrs := attrMap{"tuple.seq": i + 1}
		for key, value := range want.attrs {
			attrs["tuple."+key] = value
		}
		typed := pcommon.NewMap()
		check("error", typed.FromRaw(attrs), nil)
		check("attributes", got.attrs, typed.AsRaw())
		check("name", got.Name(), want.name)
		check("resource", got.resource, attrMap{"service.name": want.service, "service.instance.id": "w1-abcd", "tuple.run": "run-1"})
		check("error status", got.Status().Code() == ptrace.StatusCodeError, want.failed)
		check("producer", got.Kind() == ptrace.SpanKindProducer, want.attrs["op"] == "emit")
		check("consumer", got.Kind() == ptrace.SpanKindConsumer, want.attrs["op"] == "transfer")
		check("new trace", !traces[got.TraceID()], want.parent == 0)
		check("no parent", got.ParentSpanID().IsEmpty(), want.parent == 0)
		check("links", got.Links().Len(), min(want.link, 1))
		traces[got.TraceID()] = true
		if want.parent != 0 {
			check("trace", got.TraceID(), spans[want.parent-1].TraceID())
			check("parent", got.ParentSpanID(), spans[want.parent-1].SpanID())
		}
		if want.link != 0 {
			check("linked trace", got.Links().At(0).TraceID(), spans[want.link-1].TraceID())
			check("linked span", got.Links().At(0).SpanID(), spans[want.link-1].SpanID())
		}
		if want.since != 0 {
			check("start", got.StartTimestamp(), spans[want.since-1].EndTimestamp())
		}
	}
}

func TestReturnedSpanIsTheRecordedOne(t *testing.T) {
	forEachSink(t, func(t *testing.T, open opener) {
		r, path := mustOpen(t, open)
		ahead := Span{Trace: [16]byte{1}, ID: 2, End: r.Now() + int64(time.Hour)}
		before := r.Now()
		got := r.Transfer(Transfer{Emit: ahead, Source: 6, Task: 4})
		if got.End < before || got.End > r.Now() {
			t.Errorf("the span ends at %d, outside the call that began at %d", got.End, before)
		}
		mustStop(t, r)
		span := readSpans(t, path)[1]
		id := span.SpanID()
		want := Span{Trace: span.TraceID(), ID: binary.BigEndian.Uint64(id[:]), End: int64(span.EndTimestamp())}
		if got != want || got.Trace != ahead.Trace {
			t.Errorf("returned %v, recorded %v", got, want)
		}
	})
}

func TestDistinctMessageIDsStayDistinct(t *testing.T) {
	pieces := []string{"", "a", "ff", "ef", "\xff", "\xef", "\xbf", "\xbd", "\uFFFD", "é"}
	given := map[string]bool{}
	r, path := mustOpen(t, OpenJournal)
	for i := range 9999 {
		id := pieces[(i+1)%10] + pieces[(i+1)/10%10] + pieces[(i+1)/100%10] + pieces[(i+1)/1000]
		given[id] = true
		r.Emit(Emit{Task: 6, MessageID: id})
	}
	mustStop(t, r)
	recorded := map[any]bool{}
	for _, span := range readSpans(t, path)[1:10000] {
		recorded[span.attrs["tuple.message_id"]] = true
	}
	if len(recorded) != len(given) || !recorded["aé"] {
		t.Errorf("%d ids became %d; is valid text kept: %v", len(given), len(recorded), recorded["aé"])
	}
}
