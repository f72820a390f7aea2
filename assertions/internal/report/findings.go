package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/plain"
)

const violationsShown = 3

func (p *page) proved(run Run) {
	var rows [][]string
	for _, rule := range withVerdict(run, Pass) {
		rows = append(rows, []string{rule.ID, plain.Count(rule.Checked, rule.Unit) + ": " + rule.Claim})
		if rule.Excused > 0 {
			rows = append(rows, []string{"", fmt.Sprintf("not judged: %s more, %s", plain.Number(rule.Excused), rule.Excuse)})
		}
	}
	p.heading("Proved:")
	p.table("ll", rows)
}

func (p *page) notChecked(run Run) {
	unchecked := withVerdict(run, NotChecked)
	if len(unchecked) > 0 {
		p.heading("Not checked:")
	}
	for _, rule := range unchecked {
		p.paragraph(fmt.Sprintf("  %-13s  ", rule.ID), rule.Why)
	}
}

// toldEnough has the warnings to which an example would add nothing that the page lacks.
var toldEnough = map[string]bool{"late-acks": true, "aborted": true, "moved-state": true}

// toldInFull has those whose examples each say something new.
var toldInFull = map[string]bool{"task-errors": true, "crashed": true, "starved": true}

func (p *page) warnings(run Run) {
	if len(run.Warnings) == 0 {
		return
	}
	p.heading("Warnings:")
	for _, w := range run.Warnings {
		denied := ""
		if w.Denied {
			denied = " (denied)"
		}
		p.line("  %-13s  %s%s: %s", w.ID, plain.Count(w.Count, w.Unit), denied, w.Meaning)
		// A whole story is worth its lines only where a verdict is at stake.
		switch first, indent := w.Findings[0], strings.Repeat(" ", 17); {
		case w.Denied || first.Fault != "":
			p.finding(indent, first)
		case !toldEnough[w.ID]:
			p.paragraph(indent, headline(first))
			p.link(indent, first)
		}
		if toldInFull[w.ID] {
			for _, other := range w.Findings[1:] {
				p.paragraph(strings.Repeat(" ", 17), headline(other))
			}
		}
	}
}

func (p *page) undecided(run Run) {
	if !run.Account.Complete && !run.Account.going {
		return // examples would only show the holes again
	}
	for _, rule := range withVerdict(run, Unknown) {
		p.heading("Cannot be decided: %s, %s, since %s.", rule.ID, plain.Count(rule.Unknown, "time"), rule.Why)
		p.finding("  - ", rule.Findings[0])
	}
}

func (p *page) missing(run Run) {
	if len(run.Missing) > 0 {
		p.heading("Missing evidence:")
	}
	for _, sentence := range run.Missing {
		p.paragraph("  - ", sentence)
	}
}

func (p *page) hints(run Run) {
	if len(run.Hints) > 0 {
		p.heading("Likely %s:", plain.Plural(len(run.Hints), "cause"))
	}
	for _, hint := range run.Hints {
		p.paragraph("  - ", hint.Cause)
		p.paragraph("    Remedy: ", hint.Remedy)
	}
}

func (p *page) violations(run Run) {
	for nth, rule := range withVerdict(run, Fail) {
		if run.Consumer && rule.ID == "nothing-lost" && nth > 0 { // a commit or a resume lost them, so this is no second mistake
			p.heading("That has lost %s, and so breaks nothing-lost:", plain.Count(run.Account.Lost, "record"))
			p.paragraph("  ", headline(rule.Findings[0]))
			continue
		}
		p.heading("%s of the rule %s:", plain.Count(rule.Violations, "violation"), rule.ID)
		p.paragraph("  ", "The rule: "+rules.Find(rule.ID).Meaning)
		shown := slices.CompactFunc(slices.Clone(rule.Findings[:min(rule.Violations, violationsShown)]), func(a, b Finding) bool {
			return headline(a) == headline(b) && len(a.Witness) == 1
		})
		for _, finding := range shown {
			p.finding("  - ", finding)
		}
		if rule.Violations > len(shown) {
			p.line("  … and %s more", plain.Number(rule.Violations-len(shown)))
		}
	}
}

func withVerdict(run Run, verdict Verdict) (list []Rule) {
	for _, rule := range run.Rules {
		if rule.Verdict == verdict {
			list = append(list, rule)
		}
	}
	return list
}
