package report

import (
	"fmt"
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

// toldEnough has the warnings to which an example would add nothing that the page lacks.
var toldEnough = map[string]bool{"late-acks": true, "crashed": true, "aborted": true, "moved-state": true}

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
		if first, indent := w.Findings[0], strings.Repeat(" ", 17); w.Denied || first.Fault != "" {
			p.finding(indent, first)
		} else if !toldEnough[w.ID] {
			p.paragraph(indent, headline(first))
			p.link(indent, first)
		}
	}
}

func (p *page) undecided(run Run) {
	unknown := withVerdict(run, Unknown)
	if len(unknown) == 0 {
		return
	}
	if len(run.Missing) > 0 {
		// With spans missing, examples would only show the holes again.
		var parts []string
		for _, rule := range unknown {
			parts = append(parts, fmt.Sprintf("%s (%s)", rule.ID, plain.Number(rule.Unknown)))
		}
		p.WriteByte('\n')
		p.paragraph("Cannot be decided: ", strings.Join(parts, ", ")+".")
		return
	}
	for _, rule := range unknown {
		p.heading("Cannot be decided: %s, %s, since %s.", rule.ID, plain.Count(rule.Unknown, "time"), rule.Findings[0].Doubt)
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

var expectationMarks = map[Verdict]string{Pass: "met", Fail: "NOT MET", Unknown: "unknown"}

func (p *page) expectations(run Run) {
	if len(run.Expectations) > 0 {
		p.heading("Expectations:")
	}
	for _, e := range run.Expectations {
		p.paragraph(fmt.Sprintf("  %-7s  ", expectationMarks[e.Verdict]), expectationText(e))
	}
}

func expectationText(e Expectation) string {
	if e.Name == e.Claim {
		return e.Claim + ": " + e.Found
	}
	return fmt.Sprintf("%s (%s): %s", e.Name, e.Claim, e.Found)
}

func (p *page) violations(run Run) {
	for _, rule := range withVerdict(run, Fail) {
		p.heading("%s of the rule %s:", plain.Count(rule.Violations, "violation"), rule.ID)
		p.paragraph("  ", "The rule: "+rules.Find(rule.ID).Meaning)
		shown := min(rule.Violations, violationsShown)
		for _, finding := range rule.Findings[:shown] {
			p.finding("  - ", finding)
		}
		if rule.Violations > shown {
			p.line("  … and %s more", plain.Number(rule.Violations-shown))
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
