package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

var placement = Rule{
	ID: "placement", Unit: "step",
	Text:    "each ran on its task's worker; local within a worker, TCP between",
	Idle:    "no task did any work",
	Meaning: "A task runs only on the worker that it is assigned to, and copies use TCP only between workers.",
	Matters: "A task that runs in two places splits its state and may do its work twice.",
	Causes:  "A task that goes on after it was taken away; a worker that forwards copies.",
	Fault:   "The engine's.",
	check: func(p *pass) {
		if p.Lacking(evidence.LacksRouting) {
			p.Text = "each ran on a worker that listed its task; local within a worker, TCP between"
		}
		// rightUnder spares a look-up for each span of a shape that was found in its place.
		rightUnder := make([]*evidence.Assignment, len(p.Shapes))
		var cursor evidence.Cursor
		for i, shape := range p.Each(evidence.Emit, evidence.Transfer, evidence.Ack, evidence.Fail, evidence.Restore, evidence.Apply, evidence.Store) {
			p.Checked++
			assignment, known := cursor.At(p.Run, i), &rightUnder[p.ShapeNumber(i)]
			if assignment != nil && assignment == *known || assignment.Host(shape.Task) == shape.Process {
				*known = assignment
			} else {
				p.report(dagger.at(i), func() Finding {
					return found(spans(i, p.AssignBefore(i)), "%s ran %s, although its own assignment of tasks at the time gave that task to %s",
						p.Recorder(i), p.Task(shape.Task), assignment.Host(shape.Task).Name())
				})
			}
			if shape.Op == evidence.Transfer {
				p.checkTransport(i, shape)
			}
		}
	},
}

func (p *pass) checkTransport(i int32, transfer *evidence.Shape) {
	emit := p.Parent(i)
	if !p.is(emit, evidence.Emit) {
		return
	}
	if (transfer.Word == evidence.Local) != (p.Shape(emit).Process == transfer.Process) {
		p.report(present, func() Finding {
			return found(spans(i, emit), "a copy went from %s to %s, yet its transport is recorded as %q; it is \"local\" within a worker, and \"tcp\" between two", p.At(emit), p.At(i), transfer.Word)
		})
	}
	if leg := p.LegOf(p.CopyAt(i)); leg != nil && leg.Host != transfer.Process && !p.Lacking(evidence.LacksRouting) {
		p.report(dagger.at(i), func() Finding {
			return found(spans(i, emit), "a copy from %s reached %s, but the sender's assignment gave that task to %s", p.At(emit), p.At(i), leg.Host.Name())
		})
	}
}
