// Package stall puts into words why a run does not move.
package stall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Kind orders reasons from causes to their effects.
type Kind int

// The kinds of reason.
const (
	Absent     Kind = iota // a process is paused, silent or yet to start
	Unassigned             // there is no assignment yet
	Quorum
	Link
	Outside // a task waits for a broker or a store
	Stuck   // a task is in one call
	Holding // a bolt has tuples that it has not answered
	Queue   // a task waits for credit
	Pending // a spout waits for its messages
	Source  // a spout has nothing to emit
	Idle    // a worker waits for the others
)

// Reason is one thing that a run waits for.
type Reason struct {
	Kind Kind
	Text string
}

// Because returns a formatted reason.
func Because(kind Kind, format string, args ...any) Reason {
	return Reason{kind, fmt.Sprintf(format, args...)}
}

// Explain words the reasons that are nearest to the cause, one of each kind.
func Explain(reasons []Reason) string {
	const mostKinds = 3
	reasons = slices.Clone(reasons)
	slices.SortFunc(reasons, func(a, b Reason) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Text, b.Text)) })
	reasons = slices.Compact(reasons)
	var texts []string
	for len(reasons) > 0 && len(texts) < mostKinds && (reasons[0].Kind != Idle || len(texts) == 0) {
		first, all := reasons[0], len(reasons)
		reasons = slices.DeleteFunc(reasons, func(r Reason) bool { return r.Kind == first.Kind })
		if more := all - len(reasons) - 1; more > 0 {
			first.Text += fmt.Sprintf(" (and %d more like it)", more)
		}
		texts = append(texts, first.Text)
	}
	return strings.Join(texts, "; ")
}
