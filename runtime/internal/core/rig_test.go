package core

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// The rig's topology is spout → bolt → sink, with one task each.
const boltTask, sinkTask, spoutTask = 1, 2, 3

// rig is a Core alone in virtual time. It runs the tasks that it has code for, and a peer has the others.
type rig struct {
	*Core
	t       *testing.T
	journal string
	peer    *peer
	code    map[string]Code
}

func inRig(t *testing.T, settings layout.Settings, code func(*rig) map[string]Code, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		settings.Name, settings.OnError = "rig", cmp.Or(settings.OnError, layout.FailTuple)
		streams := map[string][]string{"named": {"n"}}
		l, err := layout.Build(settings, []layout.Spec{
			{Name: "spout", Spout: true, Fields: []string{"n"}},
			{Name: "bolt", Fields: []string{"n"}, Streams: streams, Inputs: []layout.Input{{From: "spout"}}},
			{Name: "sink", Inputs: []layout.Input{{From: "bolt"}, {From: "bolt", Stream: "named"}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		r := &rig{t: t, journal: filepath.Join(t.TempDir(), "spans.otlp")}
		recorder, err := tracing.OpenJournal(r.journal, tracing.Process{Run: "r", ID: "p", Topology: l.Describe()}, nil)
		if err != nil {
			t.Fatal(err)
		}
		recorder.HoldMarks(true) // the tests count spans
		makers := map[string]func() Code{}
		r.code = code(r)
		for name, code := range r.code {
			makers[name] = func() Code { return code }
		}
		r.Core = New(NewPlan(l, makers), Config{Recorder: recorder, Log: zerolog.Nop(), Host: loneHost{t: t}})
		r.assign()
		defer func() {
			if !r.Stopped() {
				r.Stop(tracing.Left)
			}
			r.Wait()
			_ = recorder.Stop(tracing.Left)
		}()
		synctest.Wait()
		test(r)
	})
}

// assign gives the other tasks to a new peer.
func (r *rig) assign() {
	r.peer = &peer{}
	peers := make([]Peer, len(r.slots))
	for _, component := range r.layout.Components {
		if _, here := r.code[component.Name]; !here {
			peers[component.Tasks[0]] = r.peer
		}
	}
	r.Adopt(peers, func() { r.recorder.Assign(1, nil) })
}

// rootsFor returns so many roots of the peer's spout, for the bolt.
func (r *rig) rootsFor(count int) []cargo.Copy {
	payload, _ := values.Append(nil, []any{1})
	copies := make([]cargo.Copy, count)
	for i := range copies {
		copies[i] = cargo.Copy{
			Source: spoutTask, Target: boltTask, Stream: r.layout.ComponentOf(spoutTask).Outputs[0].Index, Payload: payload,
			Emit: tracing.Span{ID: uint64(i + 1)}, Edge: 1, Trees: []acker.Tree{{Spout: spoutTask, Root: uint64(i), Weight: 1}},
		}
	}
	return copies
}

func (r *rig) feed(count int) {
	if err := r.Copies(r.peer, r.rootsFor(count)); err != nil {
		r.t.Fatal(err)
	}
	synctest.Wait()
}

// ackAll has the peer ack every root that it was sent.
func (r *rig) ackAll() {
	for _, c := range r.peer.seen().copies {
		r.Answers([]acker.Answer{{Spout: spoutTask, Root: c.Trees[0].Root, Edges: c.Edge}})
	}
	synctest.Wait()
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// written returns the ops in the journal's file, from the first after the first assign.
func (r *rig) written() []string {
	ops := map[int64]string{}
	if _, err := export.Read([]string{r.journal}, nil, func(span *export.Span) {
		ops[export.Find(span.Attributes, contract.AttrSeq).Number] = string(export.Find(span.Attributes, contract.AttrOp).Text)
	}); err != nil {
		r.t.Error(err)
	}
	var inOrder []string
	for seq := 3; seq <= len(ops); seq++ {
		inOrder = append(inOrder, ops[int64(seq)])
	}
	return inOrder
}

// numbered is what a peer's flush would have written.
func (r *rig) numbered() []string {
	r.recorder.Flush()
	return r.written()
}

func (r *rig) expect(what string, got []string, want ...string) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

type traffic struct {
	copies          []cargo.Copy
	answers         []acker.Answer
	calls, credited int
}

type peer struct {
	window credit.Window
	// watch, if set, is called whenever anything reaches the peer.
	watch func(traffic)

	mu sync.Mutex
	traffic
}

func (p *peer) note(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	if p.calls++; p.watch != nil {
		p.watch(p.traffic)
	}
}

func (p *peer) seen() traffic {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.traffic
}

func (p *peer) Send(copies []cargo.Copy) (*credit.Window, int64) {
	p.note(func() { p.copies = append(p.copies, copies...) })
	return &p.window, p.window.Charge(int64(len(copies)))
}

func (p *peer) Answer(answers []acker.Answer) {
	p.note(func() { p.answers = append(p.answers, answers...) })
}

func (p *peer) Credit(c cargo.Credit) { p.note(func() { p.credited += c.Count }) }

type loneHost struct {
	noop.TracerProvider
	t *testing.T
}

func (h loneHost) Abort(cause string)                       { h.t.Error("aborted:", cause) }
func (loneHost) Calm(_, _ time.Duration) (calm, known bool) { return true, true }
func (loneHost) Confirmed() bool                            { return true }
func (loneHost) AckMarkReached()                            {}
func (loneHost) LoadCheckpoint(int) (string, error)         { return "", nil }
func (loneHost) SaveCheckpoint(int, string) error           { return nil }
func (loneHost) Agree(_ int, _, value string) (string, error) {
	return value, nil
}
func (loneHost) Store(int) keyed.Store         { return nil }
func (loneHost) BeginReading() (func(), error) { return func() {}, nil }
func (loneHost) Marks(int, string) Marks       { return nil }
func (loneHost) ChildLog(int) string           { return os.DevNull }
func (h loneHost) OwnSpans(string) OwnSpans    { return h }
func (loneHost) Context() context.Context      { return context.Background() }

func (loneHost) Under(ctx context.Context, _ trace.SpanContext) context.Context { return ctx }
