package rules

import (
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var soundFail = Rule{
	ID: "sound-fail", Unit: "unacked root",
	Text:    "each failed, timed out or was abandoned for a true reason",
	Idle:    "no root failed, timed out or was abandoned",
	Meaning: "A spout hears \"failed\", \"timed out\" or \"abandoned\" only when that is true.",
	Matters: "Needless replays repeat work, and can make the engine give up on a good message.",
	Causes:  "Timeout ticks that pile up while the spout is blocked; an acker that has every ack and does not notice.",
	Fault:   "The engine's.",
	check: func(p *pass) {
		for i, shape := range p.Each(evidence.Settle) {
			if shape.Word == evidence.Acked || !p.EmitAt(i).IsRoot {
				continue
			}
			root := p.EmitAt(i)
			if shape.Word == evidence.TimedOut && p.Lacking(evidence.LacksTimers) && p.Lacking(evidence.LacksReceipts) {
				p.excuse("which timed out on an engine whose timeouts are coarse")
			} else {
				p.Checked++
			}
			switch {
			case shape.Word == evidence.TimedOut:
				p.checkAge(i, root)
				p.checkAckerKnew(i, root)
			case shape.Word == evidence.Failed && !root.HasFailure:
				p.report(absentFromAny.at(i), func() Finding {
					return found(spans(i, root.Span), "%s was told that the tree failed, but no fail or drop is recorded anywhere in it", p.At(i))
				})
			case shape.Word == evidence.Abandoned && shape.Process.EndedCleanly() && !p.UpsetBetween(root.Span, i):
				p.report(dagger, func() Finding {
					return found(spans(i, root.Span), "%s abandoned the tree for no reason: no task moved, the spout did not restart, and the worker ended normally", p.At(i))
				})
			}
		}
	},
}

func (p *pass) checkAge(settle int32, root *graph.Emit) {
	timedOut := func(on basis, format string, args ...any) {
		p.report(on, func() Finding {
			return found(spans(settle, root.Span), "%s was told that the tree timed out"+format, append([]any{p.At(settle)}, args...)...)
		})
	}
	limits := p.Limits(root.Span)
	switch age, timed := p.Between(root.Span, settle); {
	case limits == nil:
		timedOut(dagger, ", and no start says what the timeout is")
	case limits.Timeout() == 0:
		timedOut(present, ", but the topology has no timeout")
	case p.Lacking(evidence.LacksTimers):
	case p.Shape(root.Span).Process != p.Shape(settle).Process:
		// These are two clocks, and no-stray reports the settle.
	case !timed:
		timedOut(untimed, ", and its age cannot be told")
	case age < limits.Timeout()-graph.Rounding:
		timedOut(present, " after only %v; the timeout is %v", age.Round(time.Microsecond), limits.Timeout())
	}
}

func (p *pass) checkAckerKnew(settle int32, root *graph.Emit) {
	if !p.Lacking(evidence.LacksReceipts) && p.Shape(settle).HasReceipt && root.FullyAcked() && p.Value(settle) == root.Receipt {
		p.report(dagger, func() Finding {
			return found(spans(settle, root.Span), "%s was told that the tree timed out, though the acker had counted every one of its acks", p.At(settle))
		})
	}
}
