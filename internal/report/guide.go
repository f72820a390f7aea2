package report

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stormproof/stormproof/internal/suggest"
)

// entry explains a rule or a warning to a reader who has not seen the contract.
type entry struct {
	id string
	// holds is what a rule demands, or what a warning reports.
	holds, matters, causes, fault string
}

func lookUp(id string) entry {
	for _, e := range slices.Concat(ruleGuide, warningGuide) {
		if e.id == id {
			return e
		}
	}
	return entry{}
}

// Rules lists every rule and warning, with a sentence on each.
func Rules(w io.Writer) error {
	var p page
	list := func(entries []entry) {
		for _, e := range entries {
			p.paragraph(fmt.Sprintf("  %-13s  ", e.id), e.holds)
		}
	}
	p.paragraph("", "A tuple goes to each of its target tasks as a copy. A root is a spout's tuple with a message id: one attempt at that message. "+
		"Its tree is the root and every tuple anchored below it. The engine's acker tells the spout how each tree ended.")
	p.heading("Rules (a violation fails the run, unless --allow ID):")
	list(ruleGuide)
	p.heading("Warnings (they fail the run only under --strict or --deny ID):")
	list(warningGuide)
	p.heading("verify rules ID says why one matters, what usually causes it, and whose fault that is.")
	_, err := io.WriteString(w, p.String())
	return err
}

// Rule explains one rule or warning.
func Rule(w io.Writer, id string) error {
	e := lookUp(id)
	if e.id == "" {
		var known []string
		for _, other := range slices.Concat(ruleGuide, warningGuide) {
			known = append(known, other.id)
		}
		return errors.New(suggest.Unknown("rule or warning", id, known))
	}
	var p page
	if slices.Contains(ruleGuide, e) {
		p.line("%s is a rule. A violation fails the run, unless you give --allow %[1]s.", id)
		p.WriteByte('\n')
		p.paragraph("What holds:      ", e.holds)
	} else {
		p.line("%s is a warning. It fails the run only under --strict or --deny %[1]s.", id)
		p.WriteByte('\n')
		p.paragraph("What happened:   ", e.holds)
	}
	p.paragraph("Why it matters:  ", e.matters)
	p.paragraph("Usual causes:    ", e.causes)
	p.paragraph("Whose fault:     ", e.fault)
	_, err := io.WriteString(w, p.String())
	return err
}
