// Package rules holds the contract's rules and warnings as plain values. A
// check says what it found and what that rests on. Only basis.go decides
// whether that is a violation.
package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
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
	// check judges what is in view. It leaves alone a closing view if atEnd is set, and then finds all that it needs among the spans that stay.
	check func(*pass)
	atEnd bool
	// hold names the spans that must not close yet, since the check has to compare later ones with them.
	hold func(p *pass, hold func(span int32))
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
