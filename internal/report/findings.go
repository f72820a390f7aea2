package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

const violationsShown = 3

var blame = map[string]string{
	"engine":   "The engine is at fault.",
	"bolt":     "The bolt is at fault, not the engine.",
	"recorder": "The engine's recorder is at fault.",
}

func (p *page) proved(run assertions.Run) {
	var rows [][]string
	for _, rule := range withVerdict(run, assertions.Pass) {
		rows = append(rows, []string{rule.ID, plain.Count(rule.Checked, rule.Unit) + ": " + rule.Claim})
		if rule.Excused > 0 {
			rows = append(rows, []string{"", fmt.Sprintf("not judged: %s more, %s", plain.Number(rule.Excused), rule.Excuse)})
		}
	}
	p.heading("Proved:")
	p.table("ll", rows)
}

func (p *page) warnings(run assertions.Run) {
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
		// An example is worth its lines where the reader has something to mend.
		if first := w.Findings[0]; w.Denied || first.Fault != "" || w.ID == "task-errors" || w.ID == "unanswered" || w.ID == "unanchored" {
			p.finding(strings.Repeat(" ", 17), first)
		}
	}
}

func (p *page) undecided(run assertions.Run) {
	rules := withVerdict(run, assertions.Unknown)
	if len(rules) == 0 {
		return
	}
	if len(run.Missing) > 0 {
		// With spans missing, examples would only show the holes again.
		var parts []string
		for _, rule := range rules {
			parts = append(parts, fmt.Sprintf("%s (%s)", rule.ID, plain.Number(rule.Unknown)))
		}
		p.WriteByte('\n')
		p.paragraph("Cannot be decided: ", strings.Join(parts, ", ")+".")
		return
	}
	for _, rule := range rules {
		p.heading("Cannot be decided: %s, %s, since %s.", rule.ID, plain.Count(rule.Unknown, "time"), rule.Findings[0].Doubt)
		p.finding("  - ", rule.Findings[0])
	}
}

func (p *page) missing(run assertions.Run) {
	if len(run.Missing) > 0 {
		p.heading("Missing evidence:")
	}
	for _, sentence := range run.Missing {
		p.paragraph("  - ", sentence)
	}
}

func (p *page) violations(run assertions.Run) {
	for _, rule := range withVerdict(run, assertions.Fail) {
		p.heading("%s of the rule %s:", plain.Count(rule.Violations, "violation"), rule.ID)
		shown := min(rule.Violations, violationsShown)
		for _, finding := range rule.Findings[:shown] {
			p.finding("  - ", finding)
		}
		if rule.Violations > shown {
			p.line("  … and %s more", plain.Number(rule.Violations-shown))
		}
	}
}

func (p *page) finding(lead string, f assertions.Finding) {
	sentence := f.Message + "."
	switch word, _, _ := strings.Cut(sentence, " "); {
	case f.MessageID != "":
		sentence = "Message " + strconv.Quote(printable.Clip(f.MessageID, 120)) + ": " + sentence
	case slices.Contains([]string{"a", "key", "one", "task", "the"}, word): // and never a worker's name
		sentence = strings.ToUpper(sentence[:1]) + sentence[1:]
	}
	p.paragraph(lead, sentence)
	var where string
	if f.TraceID != "" {
		where = fmt.Sprintf("Trace %s, span %s.", f.TraceID, f.SpanIDs[0])
	}
	if last := strings.TrimSpace(blame[f.Fault] + " " + where); last != "" {
		p.line("%*s%s", width(lead), "", last)
	}
}

func withVerdict(run assertions.Run, verdict assertions.Verdict) (rules []assertions.Rule) {
	for _, rule := range run.Rules {
		if rule.Verdict == verdict {
			rules = append(rules, rule)
		}
	}
	return rules
}
