package view

import (
	"cmp"
	"fmt"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/printable"
)

// The longest texts that a row shows.
const (
	nameLimit   = 60
	valuesLimit = 200
)

// micros is a time in microseconds.
type micros int64

// tone is how a row turned out.
type tone string

const (
	good    tone = "good"
	bad     tone = "bad"
	unclear tone = "unclear"
)

// row is one step of a tree: an emit, a copy with its first answer, or any other span.
type row struct {
	Depth int     `json:"depth"`
	Spans []int32 `json:"spans,omitempty"`
	Who   string  `json:"who"`
	// Worker is empty if it is not known.
	Worker string `json:"worker,omitempty"`
	What   string `json:"what"`
	Values string `json:"values,omitempty"`
	Result string `json:"result,omitempty"`
	Reason string `json:"reason,omitempty"`
	Tone   tone   `json:"tone,omitempty"`
	// Times count from the top of the tree. A copy is Sent, handed to its bolt At, and Answered.
	Sent     *micros `json:"sent,omitempty"`
	At       *micros `json:"at,omitempty"`
	Answered *micros `json:"answered,omitempty"`
	// Held marks a copy that its bolt never answered.
	Held bool `json:"held,omitempty"`
	// Joins are the first few other trees that hold this emit.
	Joins     []*treeRef `json:"joins,omitempty"`
	MoreJoins bool       `json:"more_joins,omitempty"`
	// DrawnIn is set in place of a subtree that was drawn before.
	DrawnIn *treeRef `json:"drawn_in,omitempty"`
}

func (f *forest) row(top int32, b branch) row {
	if b.span == none {
		return row{Depth: b.depth, Who: f.taskName(b.target), What: "is sent a copy", Result: "no transfer or drop recorded", Tone: unclear}
	}
	shape := f.Shape(b.span)
	r := row{
		Depth: b.depth, Spans: []int32{b.span}, At: f.between(top, b.span),
		Who: f.taskName(shape.Task), Worker: printable.Clip(shape.Process.Name(), nameLimit),
	}
	switch f.Op(b.span) {
	case evidence.Emit:
		f.describeEmit(&r, b)
	case evidence.Transfer:
		f.describeTransfer(&r, top, b)
	case evidence.Ack, evidence.Fail:
		if r.What = "answers"; f.CopyAt(b.span).Answer != b.span {
			r.What = "answers again"
		}
		f.describeAnswer(&r, b.span)
	case evidence.Drop:
		r.What, r.Result, r.Reason, r.Tone = "is sent a copy", "dropped by "+r.Worker, string(shape.Word), bad
		r.Worker = "" // the recorder need not be the task's worker
	case evidence.Settle:
		r.What, r.Result, r.Tone = "settles", outcomeText(string(shape.Word)), bad
		if shape.Word == evidence.Acked {
			r.Tone = good
		}
	case evidence.GiveUp:
		r.What, r.Result, r.Tone = "gives the message up", f.reason(b.span), bad
	case evidence.Apply:
		f.describeApply(&r, b.span)
	default:
		r.What, r.Tone = "records a malformed "+shape.Name, unclear
		r.Result = printable.Clip(cmp.Or(shape.Flaw, "skipped"), valuesLimit)
	}
	return r
}

func (f *forest) describeEmit(r *row, b branch) {
	shape := f.Shape(b.span)
	r.What, r.Values = "emits", printable.Clip(string(f.ValuesOf(b.span)), valuesLimit)
	if shape.Anchors > 1 {
		r.What = fmt.Sprintf("joins %d tuples and emits", shape.Anchors)
	}
	if shape.Stream != "default" {
		r.What += " on " + printable.Clip(shape.Stream, nameLimit)
	}
	if len(shape.Targets) == 0 {
		r.Result = "to no task"
	}
	if b.above == none || f.Op(b.above) != evidence.Transfer {
		return
	}
	if answer := f.CopyAt(b.above).Answer; answer != none && f.Before(answer, b.span) {
		r.Result, r.Tone = "after its anchor's answer, so not tracked through it", unclear
	}
}

func (f *forest) describeTransfer(r *row, top int32, b branch) {
	c, how := f.CopyAt(b.span), "locally"
	if f.Shape(b.span).Word == evidence.TCP {
		how = "over TCP"
	}
	if r.What = "gets it " + how; c.Transfer != b.span {
		r.What = "gets it again " + how
	}
	r.Sent = f.between(top, b.above)
	for _, child := range f.children.of(b.span) {
		if op := f.Op(child); op == evidence.Ack || op == evidence.Fail {
			r.Spans, r.Answered = append(r.Spans, child), f.between(top, child)
			f.describeAnswer(r, child)
			return
		}
	}
	r.Result, r.Tone, r.Held = "no answer recorded", unclear, true
}

func (f *forest) describeApply(r *row, apply int32) {
	if effect := f.Shape(apply).Word; effect != evidence.Applied {
		r.What, r.Result = "passes over it", string(effect)
		return
	}
	r.What, r.Result, r.Tone = "applies it", "never stored", unclear
	if revision := f.RevisionAt(apply); revision != nil {
		r.Result = fmt.Sprintf("revision %d", f.Revision(revision.Span))
		switch f.SurvivalOf(apply) {
		case graph.Kept:
			r.Tone = good
		case graph.InDoubt:
			r.Reason = "nothing shows that it was stored"
		case graph.Undone:
			r.Reason = "the task went on without it"
		}
	}
}

func (f *forest) describeAnswer(r *row, span int32) {
	if f.Shape(span).Word == evidence.Rejected {
		r.Result, r.Reason, r.Tone = "reject", f.reason(span), unclear
	} else if f.Op(span) == evidence.Ack {
		r.Result, r.Tone = "ack", good
	} else {
		r.Result, r.Reason, r.Tone = "fail", f.reason(span), bad
	}
}

func (f *forest) reason(span int32) string { return printable.Clip(f.TextOf(span), valuesLimit) }

func (f *forest) taskName(task int64) string {
	if component := f.Topology.Component(task); component != nil {
		return fmt.Sprintf("%s (task %d)", printable.Clip(component.ID, nameLimit), task)
	}
	return fmt.Sprintf("task %d", task)
}

// between returns the time from one span to another, or nil if either is absent or has no time.
func (f *forest) between(from, to int32) *micros {
	if from == none || to == none || f.End(from) == evidence.NoTime || f.End(to) == evidence.NoTime {
		return nil
	}
	return new(micros((f.End(to) - f.End(from)) / 1000))
}

func outcomeText(outcome string) string {
	switch outcome {
	case string(evidence.TimedOut):
		return "timed out"
	case "unsettled":
		return "no settle recorded"
	}
	return outcome
}
