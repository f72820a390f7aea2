package assertions

import "github.com/stormproof/stormproof/assertions/internal/report"

// Result is the judgement of an export. Apart from Notes and what it says of files that are
// blank or rotated, it depends only on the spans and the options, not on their order.
type Result struct {
	// Account sums up what became of the work in all the runs.
	Account Account `json:"account"`
	// Verdict is Fail if any run's is, or else Inconclusive if any run's is.
	Verdict Verdict `json:"verdict"`
	// Runs are sorted by id.
	Runs []Run `json:"runs"`
	// Notes tell of skipped input, and of options that had no effect.
	Notes []string `json:"-"`

	// whole, if set, judges the same files again in one window.
	whole func() (*Result, error)
}

// Verdict is the judgement of a result, a run or a rule. Its ExitCode is that of verify.
type Verdict = report.Verdict

// A result or a run is Pass, Fail or Inconclusive. A rule is Pass, Fail, Unknown or NotChecked.
const (
	Pass         = report.Pass
	Fail         = report.Fail
	Inconclusive = report.Inconclusive
	Unknown      = report.Unknown
	NotChecked   = report.NotChecked
)

// The parts of a Result. Their fields are those of the JSON in docs/verify.md.
type (
	Account     = report.Account
	Fates       = report.Fates
	Repeat      = report.Repeat
	Run         = report.Run
	SoFar       = report.SoFar
	Pace        = report.Pace
	Record      = report.Record
	Totals      = report.Totals
	Process     = report.Process
	Task        = report.Task
	Spout       = report.Spout
	Partition   = report.Partition
	Latency     = report.Latency
	Setback     = report.Setback
	Rule        = report.Rule
	Warning     = report.Warning
	Finding     = report.Finding
	Step        = report.Step
	Hint        = report.Hint
	Expectation = report.Expectation
)
