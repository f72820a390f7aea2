package explain

import (
	"cmp"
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
func Hints(g *graph.Graph) (hints []Hint) {
	gapCause, hasGaps := whyGaps(g)
	if hasGaps {
		hints = append(hints, gapCause)
	}
	sawEnd := slices.ContainsFunc(g.Processes, func(p *evidence.Process) bool { return p.EndedCleanly() || p.Ended == evidence.Aborted })
	affected := map[Hint][]*evidence.Process{}
	for _, p := range g.Processes {
		if hint, ok := whyIncomplete(g, p, hasGaps, sawEnd); ok {
			affected[hint] = append(affected[hint], p)
		}
	}
	for _, hint := range []Hint{fileMissing, fileCut, fileCutOrCrash, crashUnseen, stillGoing, linksCut, idsClash} {
		if len(affected[hint]) > 0 {
			hints = append(hints, hint.about(affected[hint]))
		}
	}
	switch {
	case len(hints) > 0, len(g.Flaws) > 0:
	case !sawEnd:
		hints = append(hints, endUnseen)
	case !g.Complete():
		hints = append(hints, neverAssigned)
	case g.Count(evidence.Transfer) == 0:
		hints = append(hints, nothingHappened)
	}
	return hints
}

// whyIncomplete leaves to the cause of the gaps, if there are any, whatever that could have taken too.
func whyIncomplete(g *graph.Graph, p *evidence.Process, hasGaps, sawEnd bool) (_ Hint, found bool) {
	switch s := p.Symptoms(); {
	case p.State != evidence.Incomplete:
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
	case !sawEnd:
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
	for _, p := range g.Processes {
		absent += p.Symptoms().Absent
	}
	switch {
	case absent == 0:
		return Hint{}, false
	case g.Traces() == 1:
		return oneTrace, true
	case absent < fewestInTree || hasTornTrace(g):
		return batcherDrops, true
	case g.Topology == nil || slices.Contains(jaegerLimits, g.Traces()): // a search loses the starts first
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
