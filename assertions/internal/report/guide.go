package report

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/suggest"
)

// ListRules lists every rule and warning, with a sentence on each.
func ListRules(w io.Writer) error {
	var p page
	list := func(entries []rules.Rule) {
		for _, e := range entries {
			p.paragraph(fmt.Sprintf("  %-13s  ", e.ID), e.Meaning)
		}
	}
	p.paragraph("", "A tuple goes to each of its target tasks as a copy. A root is a spout's tuple with a message id: one attempt at that message. "+
		"Its tree is the root and every tuple anchored below it. The engine's acker tells the spout how each tree ended.")
	p.heading("Rules (a violation fails the run, unless --allow ID):")
	list(rules.Rules)
	p.heading("Warnings (they fail the run only under --strict or --deny ID):")
	list(rules.Warnings)
	p.heading("verify rules ID says why one matters, what usually causes it, and whose fault that is.")
	_, err := io.WriteString(w, p.String())
	return err
}

// ExplainRule explains one rule or warning.
func ExplainRule(w io.Writer, id string) error {
	e := rules.Find(id)
	if e.ID == "" {
		return errors.New(suggest.Unknown("rule or warning", id, rules.IDs(rules.Rules, rules.Warnings)))
	}
	var p page
	if slices.Contains(rules.IDs(rules.Rules), id) {
		p.line("%s is a rule. A violation fails the run, unless you give --allow %[1]s.", id)
		p.WriteByte('\n')
		p.paragraph("What holds:      ", e.Meaning)
	} else {
		p.line("%s is a warning. It fails the run only under --strict or --deny %[1]s.", id)
		p.WriteByte('\n')
		p.paragraph("What happened:   ", e.Meaning)
	}
	p.paragraph("Why it matters:  ", e.Matters)
	p.paragraph("Usual causes:    ", e.Causes)
	p.paragraph("Whose fault:     ", e.Fault)
	_, err := io.WriteString(w, p.String())
	return err
}
