package measure

import (
	"encoding/json"
	"iter"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/expect"
)

// event is one of the things that a claim is about. Its span and emit may be None.
type event struct {
	process    *evidence.Process
	task       int64
	span, emit int32
}

var (
	ops = map[string]evidence.Op{
		expect.Emits: evidence.Emit, expect.Transfers: evidence.Transfer, expect.Acks: evidence.Ack, expect.Fails: evidence.Fail,
		expect.Drops: evidence.Drop, expect.Errors: evidence.Error, expect.Faults: evidence.Fault, expect.GivenUp: evidence.GiveUp,
	}
	outcomes = map[string]evidence.Word{
		expect.Acked: evidence.Acked, expect.Failed: evidence.Failed, expect.TimedOut: evidence.TimedOut, expect.Abandoned: evidence.Abandoned,
	}
)

// selected yields the events that the claim selects. Those of one process come in order.
func (j *judge) selected() iter.Seq[event] {
	return func(yield func(event) bool) {
		more := true
		j.each(func(e event) {
			if more && j.selects(e) {
				more = yield(e)
			}
		})
	}
}

func (j *judge) each(visit func(event)) {
	switch thing := j.claim.Thing; {
	case thing == expect.Repeats: // a figure of each bolt, and no event
	case expect.ScopeOf(thing) == expect.OfWorker || thing == expect.Tasks:
		j.eachOfProcesses(visit)
	case j.countsFate():
		j.eachOfFate(visit)
	case ops[thing] != evidence.Skipped:
		for i := range j.Each(ops[thing]) {
			visit(j.eventAt(i))
		}
	case outcomes[thing] != "":
		for i, shape := range j.Each(evidence.Settle) {
			if shape.Word == outcomes[thing] {
				visit(j.eventAt(i))
			}
		}
	default:
		j.eachRoot(visit)
	}
}

func (j *judge) eventAt(span int32) event {
	shape := j.Shape(span)
	e := event{process: shape.Process, task: shape.Task, span: span, emit: graph.None}
	switch shape.Op {
	case evidence.Emit, evidence.Settle, evidence.GiveUp:
		e.emit = j.EmitAt(span).Span
	case evidence.Transfer, evidence.Drop, evidence.Ack, evidence.Fail:
		if emit := j.EmitOf(j.CopyAt(span)); emit != nil {
			e.emit = emit.Span
		}
	}
	return e
}

// eachRoot lets one root stand for its message, and the others for its replays.
func (j *judge) eachRoot(visit func(event)) {
	stands := make([]bool, j.Len())
	for message := range j.Messages() {
		stands[message.LastRoot] = true
	}
	for e := range j.Emits() {
		if thing := j.claim.Thing; e.IsRoot && (thing != expect.Messages || stands[e.Span]) && (thing != expect.Replays || !stands[e.Span]) {
			visit(j.eventAt(e.Span))
		}
	}
}

func (j *judge) eachOfProcesses(visit func(event)) {
	for _, p := range j.Processes {
		e := event{process: p, span: graph.None, emit: graph.None}
		switch thing, works := j.claim.Thing, len(p.Assigns) > 0; {
		case thing == expect.Tasks && works:
			for _, e.task = range j.AssignmentAt(p.Assigns[0]).Tasks(p) {
				visit(e)
			}
		case thing == expect.Workers && works,
			thing == expect.Crashes && p.State == evidence.Lost,
			thing == expect.Aborts && works && p.Ended == evidence.Aborted:
			visit(e)
		}
	}
}

func (j *judge) componentOf(task int64) string {
	if component := j.Topology.Component(task); component != nil {
		return component.ID
	}
	return ""
}

func (j *judge) selects(e event) bool {
	s := j.claim.Selection
	switch {
	case s.Worker != "" && s.Worker != e.process.Worker,
		s.Task != 0 && s.Task != e.task,
		s.Component != "" && s.Component != j.componentOf(e.task):
		return false
	case e.emit == graph.None: // a stray span, which a rule reports
		return s.Stream == "" && s.From == "" && s.Transport == "" && s.Where == nil
	}
	emit := j.Shape(e.emit)
	if s.Stream != "" && s.Stream != emit.Stream || s.From != "" && s.From != j.componentOf(emit.Task) {
		return false
	}
	if s.Transport != "" && (s.Transport == string(evidence.Local)) != j.stayedLocal(e) {
		return false
	}
	return !slices.ContainsFunc(s.Where, func(match expect.Match) bool {
		value, found := j.valueOf(e.emit, match.Field)
		return !found || value != match.Value
	})
}

func (j *judge) stayedLocal(e event) bool {
	host := e.process
	if leg := j.LegOf(j.CopyAt(e.span)); j.Shape(e.span).Op == evidence.Drop && leg.Host != nil {
		host = leg.Host // its sender may have recorded the drop
	}
	return host == j.Shape(e.emit).Process
}

// valueOf returns a field of an emit, or all its values if field is empty. It is
// not found if the stream has no such field, or the values were not recorded.
func (j *judge) valueOf(emit int32, field string) (value string, found bool) {
	value, hasField := j.recordedValue(emit, field)
	if hasField && j.Shape(emit).Opaque {
		j.opaque++
	} else if hasField && value == "" {
		j.unrecorded++
	}
	return value, value != ""
}

// recordedValue is "" where the spans do not show it.
func (j *judge) recordedValue(emit int32, field string) (value string, hasField bool) {
	position := -1
	if shape := j.Shape(emit); field != "" {
		if component := j.Topology.Component(shape.Task); component != nil {
			position = slices.Index(component.Streams[shape.Stream], field)
		}
		if position < 0 {
			return "", false
		}
	}
	var values []json.RawMessage
	text := j.ValuesOf(emit)
	if j.Shape(emit).Opaque || json.Unmarshal(text, &values) != nil || position >= len(values) {
		return "", true
	}
	if position >= 0 {
		text = values[position]
	}
	return expect.Canonical(text), true
}
