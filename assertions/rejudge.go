package assertions

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/plain"
)

// severity is how options treat a warning.
type severity int

const (
	tolerated severity = iota
	deniedUnlessInjected
	deniedAlways
)

func (o Options) severityOf(warning string, run *Run) severity {
	switch {
	case !o.denies(warning):
		return tolerated
	case o.ExcuseFaults && !slices.Contains(o.Deny, warning) && len(run.Faults) > 0:
		return deniedUnlessInjected
	}
	return deniedAlways
}

// rejudge turns a run that was judged under some options into what others make of it. If
// that needs the spans, it completes a sentence about the record that says so, and
// leaves only the violations that hold under both.
func rejudge(run *Run, then, now Options) (why string) {
	var unanswered []string
	for _, id := range rules.IDs(rules.Warnings) {
		was, is := then.severityOf(id, run), now.severityOf(id, run)
		at := slices.IndexFunc(run.Warnings, func(w Warning) bool { return w.ID == id && w.Denied })
		if at >= 0 && is < was {
			run.Warnings[at].Denied = false
		}
		// A warning that was tolerated is on record only where it was proved, not where it could not be ruled out.
		if is > was || at >= 0 && is < was && is != tolerated {
			unanswered = append(unanswered, id)
		}
	}
	for i := range run.Rules {
		rule := &run.Rules[i]
		if !now.allows(rule.ID) && slices.ContainsFunc(run.Warnings, func(w Warning) bool { return w.ID == rule.ID }) {
			unanswered = append(unanswered, rule.ID)
		} else if now.allows(rule.ID) && len(rule.Findings) > 0 {
			allowRule(run, rule)
		}
	}
	run.Verdict = verdictOf(run)
	switch {
	case now.Expect != nil:
		return "cannot answer expectations, which need every span"
	case len(unanswered) > 0:
		return fmt.Sprintf("cannot answer these options for %s: it was made with%s", plain.List(unanswered), then.flags())
	}
	return ""
}

// allowRule does what [addRule] would have done.
func allowRule(run *Run, rule *Rule) {
	run.Warnings = append(run.Warnings, Warning{
		ID: rule.ID, Count: rule.Violations + rule.Unknown, Unit: "finding",
		Meaning: "this rule was not shown to hold, which --allow lets pass", Findings: rule.Findings,
	})
	rule.Verdict, rule.Why = NotChecked, "it was not shown to hold, which --allow lets pass"
	rule.Violations, rule.Unknown, rule.Findings = 0, 0, []Finding{}
}

func verdictOf(run *Run) Verdict {
	verdict := Pass
	if len(run.Missing) > 0 || !run.Account.Complete || run.SoFar != nil {
		verdict = Inconclusive
	}
	for _, rule := range run.Rules {
		verdict = report.Worse(verdict, rule.Verdict)
	}
	if slices.ContainsFunc(run.Warnings, func(w Warning) bool { return w.Denied }) {
		return Fail
	}
	return verdict
}

func (o Options) flags() (text string) {
	if o.Strict {
		text = " --strict"
	}
	for _, id := range o.Allow {
		text += " --allow " + id
	}
	for _, id := range o.Deny {
		text += " --deny " + id
	}
	return text + " --excuse-faults"
}
