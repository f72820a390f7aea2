package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/plain"
)

var weakened = map[string]string{
	"receipts": "the order of acks and outcomes between workers rests on clocks",
	"timers":   "the age of a tree that timed out is not checked",
	"drops":    "a lost copy cannot be told from a dropped one",
	"routing":  "whether a copy reached the right worker is not checked",
}

// verdict writes whatever limits the verdict's meaning, and then one line with it and the account.
func (p *page) verdict(run Run) {
	var limits page
	if limits.limits(run); limits.Len() > 0 {
		p.WriteString("\n" + limits.String())
	}
	if run.SoFar != nil && run.Verdict == Pass {
		p.verdictLine(run.Verdict, " so far: %s %s", run.SoFar.words(), run.Account.Text)
		return
	}
	p.verdictLine(run.Verdict, ": %s%s %s", reason(run), run.Record.proviso(), run.Account.Text)
}

func (p *page) limits(run Run) {
	for _, lack := range run.Lacks {
		p.line("The engine lacks %s, so %s.", lack, cmp.Or(weakened[lack], "it says; no check here depends on that"))
	}
	if len(run.Faults) > 0 {
		p.paragraph("", fmt.Sprintf("Injected %s: %s.", plain.Plural(len(run.Faults), "fault"), plain.List(run.Faults)))
	} else if run.Totals.Drops > 0 && run.Aborted {
		p.line("The run has %s, which an abort brings about.", plain.Count(run.Totals.Drops, "drop"))
	} else if run.Totals.Drops > 0 {
		p.line("The run has %s, though no injected fault is on record.", plain.Count(run.Totals.Drops, "drop"))
	}
}

func reason(run Run) string {
	switch run.Verdict {
	case Pass:
		held, warned := len(withVerdict(run, Pass)), ""
		if len(run.Warnings) > 0 {
			warned = ", with " + plain.Count(len(run.Warnings), "warning")
		}
		proved := plain.Count(held, "rule")
		if len(run.Expectations) > 0 {
			proved += " and " + plain.Count(len(run.Expectations), "expectation")
		}
		over := plain.Count(run.Totals.Emits, "tuple")
		if run.Consumer {
			over = plain.Count(len(run.Partitions), "partition")
		}
		return fmt.Sprintf("the spans prove %s over %s%s.%s", proved, over, warned, provisos(run))
	case Fail:
		return failure(run)
	}
	if run.Aborted && run.Account.Complete && slices.Contains(ruleIDs(withVerdict(run, Unknown)), "nothing-open") {
		return "nothing is shown to be broken, but the run was aborted."
	}
	if run.Account.going && len(withVerdict(run, Unknown)) == 0 {
		return "the run has not ended. So far " + run.SoFar.words()
	}
	if len(run.Missing) > 0 && !run.Account.going {
		return "nothing is shown to be broken, but evidence is missing, so nothing is proved."
	}
	undecided := ruleIDs(withVerdict(run, Unknown))
	if n := countExpectations(run, Unknown); n > 0 {
		undecided = append(undecided, plain.Count(n, "expectation"))
	}
	return fmt.Sprintf("nothing is shown to be broken, but the spans cannot decide %s.", plain.List(undecided))
}

func countExpectations(run Run, verdict Verdict) (n int) {
	for _, e := range run.Expectations {
		if e.Verdict == verdict {
			n++
		}
	}
	return n
}

// provisos names what a pass assumes, and the rules that were allowed.
func provisos(run Run) (text string) {
	var allowed []string
	for _, rule := range run.Rules {
		if rule.Assumes != "" {
			text += fmt.Sprintf(" For %s it is assumed that %s.", rule.ID, rule.Assumes)
		}
		if wasAllowed(run, rule) {
			allowed = append(allowed, rule.ID)
		}
	}
	if len(allowed) > 0 {
		text += fmt.Sprintf(" Allowed, not proved: %s.", plain.List(allowed))
	}
	return text
}

func wasAllowed(run Run, rule Rule) bool {
	return slices.ContainsFunc(run.Warnings, func(w Warning) bool { return w.ID == rule.ID })
}

func failure(run Run) string {
	var reasons, denied []string
	if broken := withVerdict(run, Fail); len(broken) > 0 {
		reasons = append(reasons, "the run broke "+plain.List(ruleIDs(broken)))
	}
	for _, warning := range run.Warnings {
		if warning.Denied {
			denied = append(denied, warning.ID)
		}
	}
	if len(denied) > 0 {
		reasons = append(reasons, fmt.Sprintf("the run has the denied %s %s", plain.Plural(len(denied), "warning"), plain.List(denied)))
	}
	if n := countExpectations(run, Fail); n > 0 {
		reasons = append(reasons, "the run did not meet "+plain.Count(n, "expectation"))
	}
	return strings.Join(reasons, "; ") + "."
}

func ruleIDs(rules []Rule) (ids []string) {
	for _, rule := range rules {
		ids = append(ids, rule.ID)
	}
	return ids
}
