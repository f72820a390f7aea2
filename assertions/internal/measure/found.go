package measure

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/assertions/internal/stored"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

// attemptsTold bounds the trees that one finding shows.
const attemptsTold = 3

// entry is one value, and the messages that may have put it in the store.
type entry struct {
	value string
	// roots has the acked root of each message that the claim is about.
	roots []int32
	// attempts counts all the roots of those messages, and others the other messages with the value.
	attempts, others int
	// alike is set if one of the messages may be a replay of another.
	alike bool
}

// audit holds the acked messages against a store's file.
type audit struct {
	*judge
	values stored.Values
	// entries are by the numbers that values gives.
	entries         []entry
	acked, rejected int

	missing, repeated examples
	// doubtful counts the messages that the file cannot decide, and doubt says why for the first.
	doubtful int
	doubt    string
	ends     *graph.Ends
	findings []rules.Finding
}

func (j *judge) foundIn() Outcome {
	a := &audit{judge: j}
	if a.addMessages(); a.acked == 0 || j.unrecorded+j.opaque > 0 {
		return Outcome{Found: "there is no such message" + besides(a.rejected, "rejected")}
	}
	tally, err := stored.Count(j.claim.FoundInPath(), j.claim.Field, &a.values)
	if err != nil {
		return Outcome{Unknown: true, Found: err.Error()}
	}
	for number, e := range a.entries {
		if len(e.roots) > 0 {
			a.check(e, tally.Of(number))
		}
	}
	violations := a.missing.count + a.repeated.count
	found := plain.Count(a.acked, "message") + " against " + plain.Count(tally.Rows, "row") +
		a.missing.as("missing") + a.repeated.as("repeated") + besides(a.rejected, "rejected and left out")
	if a.doubtful > 0 {
		found += besides(a.doubtful, "in doubt: "+a.doubt)
	}
	return Outcome{Holds: violations == 0, Unknown: violations == 0 && a.doubtful > 0, Found: found, Violations: violations, Findings: a.findings}
}

func (a *audit) addMessages() {
	alike := map[int32]bool{}
	for _, pair := range a.PerhapsReplayed() {
		alike[pair.Earlier], alike[pair.Later] = true, true
	}
	for m := range a.Messages() {
		root := a.ackedRoot(m)
		if root != graph.None && a.FateOf(m) == graph.Rejected {
			a.rejected, root = a.rejected+1, graph.None
		}
		if root == graph.None {
			if value, _ := a.recordedValue(m.LastRoot, a.claim.Field); value != "" {
				a.addOther(value)
			}
			continue
		}
		value, found := a.valueOf(root, a.claim.Field)
		if !found {
			continue
		}
		a.acked++
		if e := a.entryOf(value, true); e != nil {
			e.roots, e.attempts, e.alike = append(e.roots, root), e.attempts+len(a.AttemptsOf(root)), e.alike || alike[m.LastRoot]
		} else {
			a.addDoubt(1, fmt.Sprintf("message %s has the %s %s, and only a number or a text that is not blank can be looked for",
				rules.Quoted(a.TextOf(root)), a.claim.Field, printable.Clip(value, 40)))
		}
	}
}

// ackedRoot returns a message's last root that was acked and is selected, or None.
func (a *audit) ackedRoot(m *graph.Message) int32 {
	for _, root := range slices.Backward(a.AttemptsOf(m.LastRoot)) {
		if settle := a.EmitAt(root).Settle; settle != graph.None && a.Shape(settle).Word == outcomes[a.claim.Thing] && a.selects(a.eventAt(root)) {
			return root
		}
	}
	return graph.None
}

func (a *audit) addOther(value string) {
	if e := a.entryOf(value, false); e != nil {
		e.others++
	}
}

// entryOf is nil for a value that no file could show.
func (a *audit) entryOf(value string, due bool) *entry {
	number, ok := a.values.Add(json.RawMessage(value), due)
	if !ok {
		return nil
	}
	if number == len(a.entries) {
		a.entries = append(a.entries, entry{value: printable.Clip(value, 40)})
	}
	return &a.entries[number]
}

func (a *audit) check(e entry, held stored.Held) {
	n, file := len(e.roots), a.claim.FoundIn
	short, over := held.Times < n, a.claim.Once && held.Times > n
	switch {
	case held.Doubt != "" && (short || a.claim.Once):
		a.addDoubt(n, held.Doubt)
	case held.Times == 0:
		a.missing.add(e.value, n)
		a.blame(e, false, fmt.Sprintf("it was acked, but its %s %s is not in %s", a.claim.Field, e.value, file))
	case over && held.Times > n+e.others:
		text := fmt.Sprintf("its %s %s is in %s %s, first on lines %d and %d", a.claim.Field, e.value, file, plain.Count(held.Times, "time"), held.Lines[0], held.Lines[1])
		if n > 1 {
			text += ", for " + plain.Count(n, "message") + " that share it"
		}
		a.repeated.add(e.value, n)
		a.blame(e, true, text)
	// One row may stand for two messages, and the second row of a replay may hide that another's is missing.
	case over, n > 1 && (held.Times < e.attempts || e.alike && a.claim.Once):
		a.addDoubt(n, fmt.Sprintf("%s:%d: %s share the %s %s, which the file has %s, so it cannot tell whose rows those are; use a field that differs for each message",
			a.claim.FoundInPath(), held.Lines[0], plain.Count(n+e.others, "message"), a.claim.Field, e.value, plain.Count(held.Times, "time")))
	}
}

func (a *audit) addDoubt(messages int, why string) {
	a.doubtful, a.doubt = a.doubtful+messages, cmp.Or(a.doubt, why)
}

// blame gives each message of a value a finding, which shows its acked tree or its last attempts.
func (a *audit) blame(e entry, withReplays bool, text string) {
	if a.ends == nil {
		a.ends = new(a.Ends(func(c *graph.Copy) bool { return c.Transfer != graph.None }))
	}
	for _, acked := range e.roots[:min(len(e.roots), mostFindings-len(a.findings))] {
		finding, roots := rules.Finding{Message: text}, []int32{acked}
		if withReplays {
			roots = a.AttemptsOf(acked)
		}
		for _, root := range roots[max(0, len(roots)-attemptsTold):] {
			finding.Spans = append(finding.Spans, a.path(root, a.ends.Of(root))...)
		}
		a.findings = append(a.findings, finding)
	}
}
