package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

// Hint is a guess at why the evidence falls short, and a remedy.
type Hint struct{ Cause, Remedy string }

// about names the processes that a hint has as WHO.
func (h Hint) about(processes []*evidence.Process) Hint {
	var names []string
	for _, p := range processes {
		names = append(names, p.Name())
	}
	fill := strings.NewReplacer("WHO", plain.List(names), "NAME", cmp.Or(processes[0].Worker, processes[0].ID))
	return Hint{fill.Replace(h.Cause), fill.Replace(h.Remedy)}
}

// Hints guesses, from the pattern of what is missing, how it was lost.
func Hints(g *graph.Graph) []Hint {
	hints := whyWanting(g)
	for _, sign := range []struct {
		seen bool
		hint Hint
	}{{g.HasBlankFiles(), filesBlank}, {g.SharedID != "", idShared}, {g.JournalUnseen && allSeen(g), journalLeftOut}} {
		if sign.seen {
			hints = append(hints, sign.hint)
		}
	}
	gapCause, hasGaps := whyGaps(g)
	if hasGaps {
		hints = append(hints, inWordsFor(g, gapCause))
	}
	sawEnd := slices.ContainsFunc(g.Processes, (*evidence.Process).SawEnd)
	affected := map[Hint][]*evidence.Process{}
	for _, p := range g.Processes {
		if hint, ok := whyIncomplete(g, p, hasGaps, sawEnd); ok {
			affected[hint] = append(affected[hint], p)
		}
	}
	for _, hint := range []Hint{journalBlank, rotatedDeleted, fileMissing, fileCut, fileCutOrCrash, crashUnseen, stillGoing, linksCut, idsClash} {
		if len(affected[hint]) > 0 {
			hints = append(hints, inWordsFor(g, hint).about(affected[hint]))
		}
	}
	switch {
	case len(hints) > 0, len(g.Flaws) > 0, g.Going:
	case g.Blurred():
		hints = append(hints, windowsClosed)
	case g.IsConsumer():
		if g.Idle() {
			hints = append(hints, noneFinished)
		}
	case !sawEnd:
		hints = append(hints, endUnseen)
	case !allSeen(g):
	case !g.Complete():
		hints = append(hints, neverAssigned)
	case g.Count(evidence.Transfer) == 0:
		hints = append(hints, nothingHappened)
	}
	return hints
}

// allSeen reports whether no process that is known could have the missing spans.
func allSeen(g *graph.Graph) bool {
	return !slices.ContainsFunc(g.Processes, func(p *evidence.Process) bool { return p.State == evidence.Incomplete })
}

// whyWanting has a hint for each way in which attributes were lost, which names them.
func whyWanting(g *graph.Graph) (hints []Hint) {
	lost := map[evidence.Loss][]string{}
	for _, want := range g.Wants() {
		lost[want.Loss] = append(lost[want.Loss], want.Attribute)
	}
	for _, p := range g.Processes {
		if name := p.Symptoms().NameCutIn; name != "" && !slices.Contains(lost[evidence.Cut], name) {
			lost[evidence.Cut] = append(lost[evidence.Cut], name)
		}
	}
	for _, loss := range slices.Sorted(maps.Keys(lost)) {
		hint := attributesLost[loss]
		hints = append(hints, inWordsFor(g, Hint{strings.ReplaceAll(hint.Cause, "WHAT", plain.List(lost[loss])), hint.Remedy}))
	}
	return hints
}

// whyIncomplete leaves to the cause of the gaps, if there are any, whatever that could have taken too.
func whyIncomplete(g *graph.Graph, p *evidence.Process, hasGaps, sawEnd bool) (_ Hint, found bool) {
	switch s := p.Symptoms(); {
	case p.State != evidence.Incomplete:
	case s.Blank:
		return journalBlank, true
	case s.Rotated:
		return rotatedDeleted, true
	case len(g.Wants()) > 0, s.NameCutIn != "":
	case s.Clashes:
		return idsClash, true
	case s.CutLinks:
		return linksCut, true
	case hasGaps:
	case p.Spans == 0:
		return fileMissing, true
	case s.CutShort:
		return fileCut, true
	case p.Stop != none, s.Reaped:
	case g.Going && p.Running():
	case !sawEnd, g.IsConsumer():
		return stillGoing, true
	case wasReplaced(g, p):
		return crashUnseen, true
	default:
		return fileCutOrCrash, true
	}
	return Hint{}, false
}

// wasReplaced reports whether a worker that saw the run end had by then given up on p.
func wasReplaced(g *graph.Graph, p *evidence.Process) bool {
	return len(p.Assigns) > 0 && slices.ContainsFunc(g.Processes, func(other *evidence.Process) bool {
		return other.EndedCleanly() && len(other.Assigns) > 0 && len(g.AssignmentAt(other.Stop).Tasks(p)) == 0
	})
}

// fewestInTree is the spans of the smallest tree that moves a tuple and has an outcome.
const fewestInTree = 4

// whyGaps tells losses of whole traces from losses of single spans.
func whyGaps(g *graph.Graph) (_ Hint, found bool) {
	var absent int64
	scattered, unended := false, false
	for _, p := range g.Processes {
		if s := p.Symptoms(); !s.Blank && !s.Rotated {
			absent += s.Absent
			scattered = scattered || s.Absent > 0 && !s.Stretches
			unended = unended || p.State == evidence.Incomplete && p.Stop == none
		}
	}
	switch {
	case len(g.Wants()) > 0: // a span without its number or its resource leaves a gap
		return Hint{}, false
	case g.MayBeRotated && !scattered && (absent > 0 || unended):
		return sharedRotatedDeleted, true
	case absent == 0:
		return Hint{}, false
	case g.Traces() == 1:
		return oneTrace, true
	case g.Topology == nil && !slices.Contains(jaegerLimits, g.Traces()): // the starts are the oldest spans
		return oldestGone, true
	case absent < fewestInTree || hasTornTrace(g):
		return batcherDrops, true
	case slices.Contains(jaegerLimits, g.Traces()):
		return searchLimit, true
	}
	return sampled, true
}

// jaegerLimits are the usual numbers of traces in a search: the UI's, the API's, and the UI's most.
var jaegerLimits = []int{20, 100, 1500}

func hasTornTrace(g *graph.Graph) bool {
	for i := range g.Each(evidence.Transfer, evidence.Ack, evidence.Fail, evidence.Drop, evidence.Settle) {
		if parent := g.Parent(i); parent == none {
			return true
		}
	}
	for e := range g.Emits() {
		if e.Settle != none && g.Shape(e.Settle).Word == evidence.Acked && !e.FullyAcked() {
			return true
		}
	}
	return false
}
