// Package rules holds the contract's rules and warnings as plain values. A
// check says what it found and what that rests on. Only basis.go decides
// whether that is a violation.
package rules

import (
	"time"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/words"
)

// Rule is a rule or a warning.
type Rule struct {
	ID string
	// Unit is what the check counts, in the singular.
	Unit string
	// Text is, for a rule, what holds of the things counted if nothing is
	// found; and for a warning, what it means.
	Text string
	// NeedsTopology makes the check unknown when no start span is present.
	NeedsTopology bool
	check         func(*pass)
}

// Rules are the contract's rules, in its order.
var Rules = []Rule{
	wellFormed, fanOut, grouping, placement, noLoss, noDuplicate, noStray, integrity, order, soundDrop,
	answerOnce, anchorOrder, soundAck, soundFail, settleOnce, maxPending, atLeastOnce,
}

// Warnings are the contract's warnings, in its order.
var Warnings = []Rule{
	untracked, unanchored, unanswered, dropped, givenUp, taskErrors,
	openMessages, lateAcks, overdue, crashed, aborted, movedState,
}

// Whose fault a violation is.
const (
	Engine   = "engine"
	Bolt     = "bolt"
	Recorder = "recorder"
)

// Finding is one thing that a check found.
type Finding struct {
	Message string
	// Spans show it. The first is the one that the message is about.
	Spans []int32
	// Fault is Engine, Bolt or Recorder. Empty is Engine.
	Fault string
	// Doubt says why the finding is not proved. It is empty for a violation.
	Doubt string
}

// Outcome is what a check came to.
type Outcome struct {
	// Text is the rule's, unless less than that could be checked.
	Text string
	// Checked does not count the Excused.
	Checked, Excused int
	Excuse           string
	Proved, Unknown  Tally
}

// Doubts returns the doubt of each unknown example.
func (o Outcome) Doubts() (doubts []string) {
	for _, example := range o.Unknown.Examples {
		doubts = append(doubts, example.Doubt)
	}
	return doubts
}

// Tally is an exact count, with the first few examples.
type Tally struct {
	Count    int
	Examples []Finding
}

const maxExamples = 5

// pass is one check's view of a run.
type pass struct {
	words.Teller
	Outcome
	maxSkew  time.Duration
	allWhole bool
}

// Apply checks one run. The clocks of an engine without receipts may differ by maxSkew.
func (r Rule) Apply(g *graph.Graph, maxSkew time.Duration) Outcome {
	p := &pass{Teller: words.Teller{Graph: g}, Outcome: Outcome{Text: r.Text}, maxSkew: maxSkew, allWhole: allWhole(g.Processes)}
	if r.NeedsTopology && g.Topology == nil {
		p.report(dagger, func() Finding { return Finding{Message: "this needs the topology, which only a start span holds"} })
	} else {
		r.check(p)
	}
	return p.Outcome
}

// excuse counts something that the rule leaves out.
func (p *pass) excuse(why string) {
	p.Excused++
	p.Excuse = why
}

// report counts a finding. It calls describe only for one that it keeps as an example.
func (p *pass) report(on basis, describe func() Finding) {
	tally, doubt := &p.Proved, p.doubt(on)
	if doubt != "" {
		tally = &p.Unknown
	}
	if tally.Count++; tally.Count <= maxExamples {
		finding := describe()
		finding.Doubt = doubt
		tally.Examples = append(tally.Examples, finding)
	}
}
