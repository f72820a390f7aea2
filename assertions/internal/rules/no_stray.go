package rules

import (
	"fmt"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var noStray = Rule{
	ID: "no-stray", Unit: "step",
	Text:    "each has its recorded cause; no tuple or ack came from nowhere",
	Idle:    "no span has a cause to check",
	Meaning: "Each delivery, ack, fail and outcome follows from a recorded tuple, in the task that had it.",
	Matters: "A tuple or an ack from nowhere makes results and outcomes untrue.",
	Causes:  "A copy handed to a task that it was not for; an ack for another task's tuple; a recorder that gives a span the wrong parent.",
	Fault:   "The engine's, or its recorder's.",
	check: func(p *pass) {
		for i, shape := range p.Each(evidence.Emit, evidence.Transfer, evidence.Drop, evidence.Ack, evidence.Fail, evidence.Settle, evidence.GiveUp, evidence.Apply) {
			parent := p.Parent(i)
			if parent != none && p.followsFrom(i, shape, parent) || parent == none && shape.Op == evidence.Drop && p.AfterRetired(i) {
				p.Checked++
				continue
			}
			ref := p.ParentRef(i)
			switch shape.Op {
			case evidence.Emit:
				for ref, anchor := range p.Anchors(i) {
					p.checkCause(i, "anchor", ref, anchor, "transfer", p.is(anchor, evidence.Transfer))
				}
			case evidence.Transfer, evidence.Drop:
				p.checkCause(i, "parent", ref, parent, "emit", p.is(parent, evidence.Emit))
			case evidence.Ack, evidence.Fail, evidence.Apply:
				p.checkCause(i, "parent", ref, parent, "transfer", p.is(parent, evidence.Transfer))
			default:
				p.checkCause(i, "parent", ref, parent, "spout's emit with a message id", p.EmitAt(i).IsRoot)
			}
		}
	},
}

// followsFrom reports, for the commonest spans, that checkCause would find nothing.
func (p *pass) followsFrom(i int32, shape *evidence.Shape, parent int32) bool {
	switch shape.Op {
	case evidence.Transfer:
		return p.EmitOf(p.CopyAt(i)) != nil
	case evidence.Ack, evidence.Apply:
		return p.Op(parent) == evidence.Transfer && parent < i && p.Shape(parent).Place == shape.Place
	case evidence.Settle:
		return p.EmitAt(i).IsRoot && parent < i && p.Shape(parent).Place == shape.Place
	}
	return false
}

func (p *pass) is(span int32, op evidence.Op) bool { return span != none && p.Op(span) == op }

// checkCause checks one parent or anchor of span i, which fits if it is the kind of span wanted.
func (p *pass) checkCause(i int32, role string, ref evidence.Ref, cause int32, wanted string, fits bool) {
	p.Checked++
	shape := p.Shape(i)
	stray := func(on basis, problem func() string) {
		p.report(on, func() Finding { return found(spans(i, cause), "%s %s", p.Named(i), problem()) })
	}
	switch {
	case !ref.Exists():
		stray(present, func() string { return "has no parent, where it should have the " + wanted + " that caused it" })
	case cause == none && shape.Op == evidence.Transfer:
		p.report(absentFromAny.at(i), func() Finding {
			return found(spans(i), "%s was handed a tuple that no task is on record as emitting: its parent, span %s, is not in the export", p.At(i), ref.SpanID())
		})
	case cause == none:
		stray(absentFromAny.at(i), func() string {
			return fmt.Sprintf("has no recorded cause: the %s that it names as its %s, span %s, is not in the export", wanted, role, ref.SpanID())
		})
	case !fits:
		stray(present, func() string { return fmt.Sprintf("has as its %s %s, which is no %s", role, p.Named(cause), wanted) })
	case shape.Op == evidence.Transfer || shape.Op == evidence.Drop:
		if p.LegOf(p.CopyAt(i)) == nil {
			stray(present, func() string {
				return fmt.Sprintf("is for a tuple that %s addressed only to %s", p.At(cause), p.Tasks(p.Shape(cause).Targets))
			})
		}
	case p.Shape(cause).Place != shape.Place:
		stray(present, func() string { return fmt.Sprintf("is not where its %s is, %s", role, p.Named(cause)) })
	case p.Before(i, cause):
		stray(present, func() string { return fmt.Sprintf("comes before its %s, %s", role, p.Named(cause)) })
	}
}
