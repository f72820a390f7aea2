package assertions

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/parallel"
	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/plain"
)

// judge applies the rules and the options to a run's window, and adds what the earlier ones came to.
func (v *verifier) judge(g *graph.Graph) Run {
	var run Run
	opts, past := v.opts, v.pastOf(g.Run)
	apply := func(check rules.Rule, spareInjected bool) rules.Outcome {
		settings := v.settings()
		settings.SpareInjected = spareInjected
		return check.Apply(g, settings, past.checks[check.ID])
	}
	demands, warnings := rules.For(g, rules.Rules), rules.For(g, rules.Warnings)
	checks := slices.Concat(demands, warnings)
	outcomes := make([]rules.Outcome, len(checks))
	// The summary takes longest, so it begins first.
	parallel.For(1+len(checks), func(i int) {
		if i == 0 {
			run = report.Summarise(g, &past.report, opts.JaegerUI)
		} else {
			outcomes[i-1] = apply(checks[i-1], false)
		}
	})
	run.Verdict, run.Warnings = Pass, []Warning{}
	run.Blurred = g.Blurred() || slices.ContainsFunc(checks, func(check rules.Rule) bool {
		return past.checks[check.ID].Blurred() && !opts.allows(check.ID)
	})
	run.Missing = append([]string{}, g.Missing...)
	if g.SharedID != "" {
		run.Missing = append(run.Missing, g.SharedID)
	}
	if g.Complete() && g.Idle() && !g.Going {
		run.Missing = append(run.Missing, report.NothingToProve(g))
	}
	var doubts []string
	for i, rule := range demands {
		outcome := outcomes[i]
		if addRule(&run, g, rule, outcome, opts); !opts.allows(rule.ID) {
			doubts = append(doubts, outcome.Doubts()...)
		}
	}
	for i, warning := range warnings {
		outcome := outcomes[len(demands)+i]
		denied := opts.denies(warning.ID)
		if denied && opts.ExcuseFaults && !slices.Contains(opts.Deny, warning.ID) && outcome.Proved.Count > 0 {
			rest := apply(warning, true)
			if denied = rest.Proved.Count > 0; denied {
				outcome = rest
			}
		}
		if addWarning(&run, g, warning, outcome, denied); opts.denies(warning.ID) {
			doubts = append(doubts, outcome.Doubts()...)
		}
	}
	run.Hints = report.Hints(g, doubts)
	if len(run.Missing) > 0 || g.Going && (g.Idle() || run.SoFar.ProvedUntil.IsZero()) {
		run.Verdict = report.Worse(run.Verdict, Inconclusive)
	}
	return run
}

func addRule(run *Run, g *graph.Graph, rule rules.Rule, outcome rules.Outcome, opts Options) {
	judged := Rule{
		ID: rule.ID, Claim: outcome.Text, Unit: outcome.Unit,
		Checked: outcome.Checked, Excused: outcome.Excused, Excuse: outcome.Excuse, Findings: []Finding{},
	}
	examples := slices.Concat(outcome.Proved.Examples, outcome.Unknown.Examples)
	switch {
	case len(examples) > 0 && opts.allows(rule.ID):
		judged.Verdict, judged.Why = NotChecked, "it was not shown to hold, which --allow lets pass"
		run.Warnings = append(run.Warnings, Warning{
			ID: rule.ID, Count: outcome.Proved.Count + outcome.Unknown.Count, Unit: "finding",
			Meaning: "this rule was not shown to hold, which --allow lets pass", Findings: report.Findings(run, examples, true),
		})
	case len(examples) > 0:
		judged.Violations, judged.Unknown, judged.Findings = outcome.Proved.Count, outcome.Unknown.Count, report.Findings(run, examples, true)
		if judged.Verdict = Fail; judged.Violations == 0 {
			judged.Verdict, judged.Why = Unknown, examples[0].Doubt
		}
	case !g.Complete() && (!g.Going || !g.SoundUntilNow()):
		judged.Verdict, judged.Why = Unknown, rules.DoubtEvidence
	case outcome.Idle != "":
		judged.Verdict, judged.Why = NotChecked, outcome.Idle
	default:
		judged.Verdict, judged.Assumes = Pass, outcome.Assumes
	}
	run.Rules = append(run.Rules, judged)
	run.Verdict = report.Worse(run.Verdict, judged.Verdict)
}

// addWarning lists only what is proved, so that missing evidence never fails a strict run.
func addWarning(run *Run, g *graph.Graph, warning rules.Rule, outcome rules.Outcome, denied bool) {
	if outcome.Proved.Count > 0 {
		run.Warnings = append(run.Warnings, Warning{
			ID: warning.ID, Count: outcome.Proved.Count, Unit: warning.Unit, Meaning: outcome.Text,
			Denied: denied, Findings: report.Findings(run, outcome.Proved.Examples, false),
		})
		if denied {
			run.Verdict = Fail
		}
	}
	if denied && outcome.Unknown.Count > 0 && g.Complete() {
		run.Missing = append(run.Missing, fmt.Sprintf("The denied warning %s cannot be ruled out for %s: %s.",
			warning.ID, plain.Count(outcome.Unknown.Count, warning.Unit), outcome.Unknown.Examples[0].Doubt))
	}
}
