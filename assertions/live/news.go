package live

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/printable"
)

// mostTold is how many examples a result has of one rule.
const mostTold = 5

// news remembers the violations that were told, by their spans.
type news map[subject][]string

type subject struct{ run, broken string }

// in returns a line for each violation that is new.
func (n news) in(result *assertions.Result) (lines []string) {
	for i := range result.Runs {
		run := &result.Runs[i]
		add := func(broken string, count int, findings []assertions.Finding) {
			lines = append(lines, n.unheard(subject{run.ID, broken}, count, findings)...)
		}
		for _, rule := range run.Rules {
			add("broke "+rule.ID, rule.Violations, rule.Findings)
		}
		for _, warning := range run.Warnings {
			if warning.Denied {
				add("has the denied warning "+warning.ID, warning.Count, warning.Findings)
			}
		}
		for _, e := range run.Expectations {
			if e.Verdict == assertions.Fail {
				add(fmt.Sprintf("did not meet %q", e.Name), 1, []assertions.Finding{{Message: e.Found}})
			}
		}
	}
	return lines
}

func (n news) unheard(s subject, count int, findings []assertions.Finding) (lines []string) {
	// A finding may gain spans as the run goes on, so no more are told than are counted.
	for _, finding := range findings[:min(count, len(findings))] {
		key := strings.Join(finding.SpanIDs, ",")
		if len(n[s]) >= min(count, mostTold) || slices.Contains(n[s], key) {
			continue
		}
		n[s] = append(n[s], key)
		text := strings.TrimSuffix(finding.Message, ".")
		if finding.MessageID != "" {
			text = fmt.Sprintf("message %q: %s", printable.Clip(finding.MessageID, 120), text)
		}
		lines = append(lines, fmt.Sprintf("run %s %s: %s.", s.run, s.broken, text))
	}
	return lines
}
