package runtimetest

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// Result is a run that was proved. Its methods stop the test on an unknown name.
type Result struct {
	// Run is the verifier's account, with totals and counts for each task.
	assertions.Run

	t      testing.TB
	layout *layout.Layout
	dir    rundir.Dir
	emits  []emit // in order of time, once they are read
}

type emit struct {
	export.Ref
	at                           int64
	component, stream, messageID string
	values                       []any
	acked                        bool
}

// Folder returns the run's, as for [runtime.ReadState].
func (r *Result) Folder() string { return string(r.dir) }

// Emitted returns the values of every tuple that a component emitted on a stream,
// in order of time and replays included. An empty stream is the default one. The
// values are read back from the spans, where bytes are strings in base64.
func (r *Result) Emitted(component, stream string) (tuples [][]any) {
	r.t.Helper()
	if c := r.component(component); c.Output(stream) == nil {
		r.t.Fatal(suggest.Unknown("stream", cmp.Or(stream, layout.DefaultStream), c.OutputNames()))
	}
	for _, e := range r.read() {
		if e.component == component && e.stream == cmp.Or(stream, layout.DefaultStream) {
			tuples = append(tuples, e.values)
		}
	}
	return tuples
}

// Acked returns the ids of a spout's messages whose trees were acked, each once,
// in the order in which those trees began.
func (r *Result) Acked(spout string) (ids []string) {
	r.t.Helper()
	if !r.component(spout).Spout {
		r.t.Fatal(spout + " is no spout")
	}
	seen := map[string]bool{}
	for _, e := range r.read() {
		if e.component == spout && e.acked && !seen[e.messageID] {
			ids, seen[e.messageID] = append(ids, e.messageID), true
		}
	}
	return ids
}

// component stops the test on a name that would otherwise yield nothing.
func (r *Result) component(name string) *layout.Component {
	r.t.Helper()
	var names []string
	for _, c := range r.layout.Components {
		if names = append(names, c.Name); c.Name == name {
			return c
		}
	}
	r.t.Fatal(suggest.Unknown("component", name, names))
	return nil
}

func (r *Result) read() []emit {
	r.t.Helper()
	if r.emits != nil {
		return r.emits
	}
	acked := map[export.Ref]bool{}
	_, err := export.Read([]string{r.dir.Traces()}, nil, func(span *export.Span) {
		text := func(key string) []byte { return export.Find(span.Attributes, key).Text }
		if string(text(contract.AttrOutcome)) == string(tracing.Acked) {
			acked[export.Ref{Trace: span.Trace, ID: span.Parent}] = true
		} else if string(text(contract.AttrOp)) == contract.OpEmit {
			decoded, _ := values.ParseJSON(text(contract.AttrValues)) // the runtime wrote it
			r.emits = append(r.emits, emit{
				Ref: span.Ref, at: span.End, values: decoded, component: r.layout.ComponentOf(int(export.Find(span.Attributes, contract.AttrTask).Number)).Name,
				stream: string(text(contract.AttrStream)), messageID: string(text(contract.AttrMessageID)),
			})
		}
	})
	for i := range r.emits {
		r.emits[i].acked = acked[r.emits[i].Ref]
	}
	slices.SortStableFunc(r.emits, func(a, b emit) int { return cmp.Compare(a.at, b.at) })
	if err != nil {
		r.t.Fatal(err)
	}
	return r.emits
}
