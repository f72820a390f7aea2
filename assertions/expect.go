package assertions

import (
	"cmp"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/measure"
	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/internal/expect"
)

// Expectations are a user's own claims about a run, for [Options.Expect].
// docs/expectations.md gives their form.
type Expectations expect.List

// ParseExpectations reads YAML that is a list of expectations, or has one under
// the key "expect", as a topology file may. name is the text's in errors, and
// a relative found_in starts at its folder. That file is read by Verify.
func ParseExpectations(name string, text []byte) (*Expectations, error) {
	list, err := expect.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return (*Expectations)(list), nil
}

// judgeExpectations returns why the first that makes no sense for this run is refused. It is unknown in the run.
func judgeExpectations(run *Run, g *graph.Graph, expectations *Expectations) (refusal error) {
	for _, claim := range (*expect.List)(expectations).Claims() {
		outcome := measure.Judge(g, claim)
		refusal = cmp.Or(refusal, outcome.Refusal)
		judged := Expectation{Name: cmp.Or(claim.Name, claim.String()), Claim: claim.String(), Found: outcome.Found, Verdict: Fail}
		judged.Violations, judged.Findings = outcome.Violations, report.Findings(run, outcome.Findings, false)
		if outcome.Unknown {
			judged.Verdict = Unknown
		} else if outcome.Holds {
			judged.Verdict = Pass
		}
		run.Expectations, run.Verdict = append(run.Expectations, judged), report.Worse(run.Verdict, judged.Verdict)
	}
	return refusal
}
