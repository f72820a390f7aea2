// Package rules holds the contract's rules and warnings as plain values. A
// check says what it found and what that rests on. Only basis.go decides
// whether that is a violation.
package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

// Rule is a rule or a warning.
type Rule struct {
	ID string
	// Unit is what the check counts, in the singular.
	Unit string
	// Text is, for a rule, what holds of the things counted if nothing is
	// found; and for a warning, what it means.
	Text string
	// Idle says why a rule could not fail, if it counted nothing.
	Idle string
	// Meaning is what a rule demands, or what a warning reports, for a reader
	// who has not seen the contract. The others say why it matters, what usually
	// causes a finding, and whose fault that is.
	Meaning, Matters, Causes, Fault string
	// NeedsTopology makes the check unknown when no start span is present.
	NeedsTopology bool
	// OfConsumers marks one that also applies to plain consumers, which have no tuples.
	OfConsumers bool
	// OfState marks one that applies only where a bolt declares state.
	OfState bool
	check   func(*pass)
}

// Rules are the contract's rules, in its order.
var Rules = []Rule{
	wellFormed, fanOut, grouping, placement, noLoss, noDuplicate, noStray, integrity, order, soundDrop,
	answerOnce, anchorOrder, soundAck, soundFail, settleOnce, maxPending, atLeastOnce, soundCommit, noSkip,
	stateKept, appliedOnce, nothingLost, nothingOpen,
}

// Warnings are the contract's warnings, in its order.
var Warnings = []Rule{
	untracked, unanchored, unanswered, dropped, givenUp, taskErrors,
	unrouted, starved, reusedIDs, burst, openMessages, lateAcks, overdue, crashed, aborted, movedState, backwardCommit,
}

// For returns those of some rules or warnings that apply to a run.
func For(g *graph.Graph, all []Rule) []Rule {
	return slices.DeleteFunc(slices.Clone(all), func(r Rule) bool {
		return g.IsConsumer() && !r.OfConsumers || r.OfState && len(g.Topology.WithState()) == 0
	})
}

// Find returns the rule or warning with an id, or the zero Rule.
func Find(id string) Rule {
	for _, rule := range slices.Concat(Rules, Warnings) {
		if rule.ID == id {
			return rule
		}
	}
	return Rule{}
}

// IDs returns the ids of some rules or warnings.
func IDs(lists ...[]Rule) (ids []string) {
	for _, rule := range slices.Concat(lists...) {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Outcome is what a check came to.
type Outcome struct {
	// Text is the rule's, unless less than that could be checked. Unit is too, unless more was counted.
	Text, Unit string
	// Checked does not count the Excused.
	Checked, Excused int
	Excuse           string
	// Idle, if set, says why the rule proves nothing although it found nothing.
	Idle string
	// Assumes is what a pass rests on, beside the spans.
	Assumes         string
	Proved, Unknown Tally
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

// Settings are what a user may say to the checks.
type Settings struct {
	// MaxSkew is how far the clocks of an engine without receipts are taken to differ.
	MaxSkew time.Duration
	// SpareInjected leaves out the crashes and drops that injected faults caused.
	SpareInjected bool
}

// pass is one check's view of a run.
type pass struct {
	Teller
	Outcome
	Settings
	allWhole bool
}

// Apply checks one run.
func (r Rule) Apply(g *graph.Graph, settings Settings) Outcome {
	p := &pass{Teller: Teller{Graph: g}, Outcome: Outcome{Text: r.Text, Unit: r.Unit}, Settings: settings, allWhole: allWhole(g.Processes)}
	if r.NeedsTopology && g.Topology == nil {
		p.report(dagger, func() Finding { return Finding{Message: "this needs the topology, which only a start span holds"} })
	} else {
		r.check(p)
	}
	if p.Checked == 0 && p.Idle == "" {
		if p.Idle = r.Idle; p.Excused > 0 {
			p.Idle = fmt.Sprintf("it leaves out %s, %s", plain.Count(p.Excused, r.Unit), p.Excuse)
		}
	}
	return p.Outcome
}

// excuse counts something that the rule leaves out.
func (p *pass) excuse(why string) {
	if p.Excused++; p.Excuse == "" {
		p.Excuse = why
	} else if !strings.Contains(p.Excuse, why) {
		p.Excuse += ", or " + why
	}
}

// report counts a finding. It calls describe only for one that it keeps as an example.
func (p *pass) report(on basis, describe func() Finding) {
	tally, doubt := &p.Proved, p.doubt(on)
	if doubt != "" {
		tally = &p.Unknown
	}
	if tally.Count++; len(tally.Examples) < maxExamples {
		finding := describe()
		finding.Doubt = doubt
		tally.Examples = append(tally.Examples, finding)
	}
}
