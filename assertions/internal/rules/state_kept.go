package rules

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

var stateKept = Rule{
	ID: "state-kept", Unit: "copy", OfState: true,
	Text:    "each was taken by a task with state, which went on from all that it acked",
	Idle:    "no task with state acked anything",
	Meaning: "A task with state goes on from all that it acked.",
	Matters: "Nobody replays what was acked, so state that has lost it stays wrong.",
	Causes:  "A bolt with stateful: true whose task crashed, moved or restarted. With keyed state: workers that do not share a folder; deleted or damaged state; an ack ahead of its store; a replaced owner that could still store.",
	Fault:   "The bolt's if the state is its own, and keyed state (docs/state.md) is the cure. Otherwise the engine's, if every worker had the same folder.",
	check: func(p *pass) {
		bolts := p.Topology.WithState()
		if slices.ContainsFunc(bolts, (*evidence.Component).HasKeyedState) {
			losses := p.checkAcksStored()
			p.checkStoresCount(losses)
			for _, bolt := range bolts {
				for n := 0; n < len(bolt.Tasks) && !p.Closing(); n++ {
					p.checkLives(p.Lives[bolt.Tasks[n]], losses)
				}
			}
		}
		if slices.ContainsFunc(bolts, (*evidence.Component).HasOwnState) {
			p.checkMemories()
		}
	},
	hold: func(p *pass, hold func(int32)) {
		if slices.ContainsFunc(p.Topology.WithState(), (*evidence.Component).HasOwnState) {
			for _, work := range p.firstWork() {
				for _, first := range work {
					hold(first)
				}
			}
		}
	},
}

// loss is what a restore went on without, although it had been stored.
type loss struct {
	// latest is the highest such store or restore, and first the first of the acked copies.
	latest int32
	first  *graph.Copy
	acked  int
}

// checkAcksStored returns the losses of acked copies, by restore.
func (p *pass) checkAcksStored() map[int32]loss {
	losses := map[int32]loss{}
	for c := range p.Copies() {
		if !p.Acked(c) || !p.BoltOf(c).HasKeyedState() {
			continue
		}
		p.Checked++
		apply := p.ApplyOf(c)
		if apply == none || !p.Before(apply, c.Answer) {
			p.report(dagger.at(c.Answer), func() Finding {
				return found(spans(c.Answer, c.Transfer, apply), "%s acked a copy with no record of what that did to its keyed state", p.At(c.Answer))
			})
			continue
		}
		switch revision := p.RevisionAt(apply); {
		case p.PassedOver(c):
		case revision == nil:
			p.report(dagger.at(c.Answer), func() Finding {
				return found(spans(c.Answer, apply), "%s acked a copy whose changes to its state it never stored", p.At(c.Answer))
			})
		case !p.Before(revision.Span, c.Answer):
			p.report(dagger.at(c.Answer), func() Finding {
				return found(spans(c.Answer, apply, revision.Span), "%s acked a copy before it stored the changes, so a crash between the two would have lost them", p.At(c.Answer))
			})
		case revision.CutBy != none:
			l := losses[revision.CutBy]
			if l.acked++; l.first == nil {
				l.first = c
			}
			losses[revision.CutBy] = l
		}
	}
	return losses
}

// checkStoresCount also completes the losses, since a tick may change the state with no copy to show for it.
func (p *pass) checkStoresCount(losses map[int32]loss) {
	last := slices.Repeat([]int32{none}, int(p.Places.Len()))
	for i, shape := range p.Whole().Each(evidence.Restore, evidence.Store) {
		if revision := p.RevisionAt(i); revision.Sure && revision.CutBy != none {
			l := losses[revision.CutBy]
			if l.latest == 0 || p.Revision(i) > p.Revision(l.latest) {
				l.latest = i
			}
			losses[revision.CutBy] = l
		}
		before := last[shape.Place]
		switch last[shape.Place] = i; {
		case shape.Op == evidence.Restore, !p.Has(i):
		case before == none:
			p.report(dagger.at(i), func() Finding { return found(spans(i), "%s stored its state without having restored it", p.At(i)) })
		case p.Revision(i) != p.Revision(before)+1:
			p.report(dagger.at(i), func() Finding {
				return found(spans(i, before), "%s stored revision %d straight after revision %d", p.At(i), p.Revision(i), p.Revision(before))
			})
		}
	}
}

func (p *pass) checkLives(lives []graph.Life, losses map[int32]loss) {
	for n, life := range lives {
		restore := life.Restore
		shape, revision := p.Shape(restore), p.Revision(restore)
		sharesNumber := n > 0 && p.Shape(lives[n-1].Restore).Life == shape.Life
		switch l, lost := losses[restore]; {
		case lost:
			p.report(dagger.at(restore), func() Finding { return p.wentBack(restore, l, sharesNumber) })
		case n == 0 && shape.Word == evidence.Inherited:
			p.Assumes = "the inherited state is what the earlier run left"
		case n == 0 && revision == 0 && p.Value(restore) == 0:
		case n == 0:
			p.report(dagger.at(restore), func() Finding {
				return found(spans(restore), "%s began with state that is not empty, and does not say that it is an earlier run's", p.At(restore))
			})
		case life.From == none || p.Revision(life.From) != revision:
			p.report(dagger.at(restore), func() Finding {
				return found(spans(restore, life.From), "%s went on from revision %d, which is not one that the lives before it left", p.At(restore), revision)
			})
		case !p.Follows(life):
			p.report(dagger.at(restore), func() Finding {
				return found(spans(restore, life.From), "%s restored revision %d with other keys or values than it had on %s", p.At(restore), revision, p.Recorder(life.From))
			})
		case sharesNumber:
			p.report(basis{doubt: DoubtFolder}.at(restore), func() Finding {
				return found(spans(restore, lives[n-1].Restore), "%s had two lives with the number %d, which one store gives out once", p.Task(shape.Task), shape.Life)
			})
		}
	}
}

func (p *pass) wentBack(restore int32, l loss, sharesNumber bool) Finding {
	from := fmt.Sprintf("revision %d", p.Revision(restore))
	if p.Revision(restore) == 0 {
		from = "an empty state"
	}
	f := found(spans(restore, l.latest), "%s went on from %s, although %s had got to revision %d", p.At(restore), from, p.Recorder(l.latest), p.Revision(l.latest))
	if l.first != nil {
		apply := p.ApplyOf(l.first)
		f.Spans = spans(restore, apply, p.RevisionAt(apply).Span, l.first.Answer)
		f.Message += ". That loses " + plain.Count(l.acked, "copy") + " that the task had acked"
	}
	if sharesNumber { // a store that knew of the earlier life would have given another
		f.Message += ". Its workers do not share a folder, or the state was deleted"
		return f.by(Nobody)
	}
	return f
}
