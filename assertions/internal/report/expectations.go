package report

import (
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/report/view"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/plain"
)

var expectationMarks = map[Verdict]string{Pass: "met", Fail: "NOT MET", Unknown: "unknown"}

func (p *page) expectations(run Run) {
	if len(run.Expectations) > 0 {
		p.heading("Expectations:")
	}
	for i, e := range run.Expectations {
		if i > 0 && len(run.Expectations[i-1].Findings) > 0 {
			p.WriteByte('\n')
		}
		p.paragraph(fmt.Sprintf("  %-7s  ", expectationMarks[e.Verdict]), expectationText(e))
		p.culprits("  ", run, e)
	}
}

func expectationText(e Expectation) string {
	if e.Name == e.Claim {
		return e.Claim + ": " + e.Found
	}
	return fmt.Sprintf("%s (%s): %s", e.Name, e.Claim, e.Found)
}

// culprits draws the trees of the first few messages that break an expectation, and names the others.
func (p *page) culprits(indent string, run Run, e Expectation) {
	drawn := e.Findings[:min(len(e.Findings), violationsShown)]
	trees := run.sketches(drawn)
	for i, f := range drawn {
		p.WriteByte('\n')
		p.paragraph(indent+"- ", headline(f))
		if trees == nil {
			p.story(indent+"  ", f)
			continue
		}
		for line := range strings.Lines(trees[i]) {
			p.line("%s  %s", indent, strings.TrimSuffix(line, "\n"))
		}
		p.link(indent+"  ", f)
	}
	var others []string
	for _, f := range e.Findings[len(drawn):] {
		others = append(others, rules.Quoted(f.MessageID))
	}
	if unnamed := e.Violations - len(e.Findings); unnamed > 0 {
		others = append(others, "and "+plain.Number(unnamed)+" more")
	}
	if len(others) > 0 {
		p.heading("%sTo draw the other %s: verify tree --message ID PATH", indent, plain.Number(e.Violations-len(drawn)))
		p.paragraph(indent+"ID: ", strings.Join(others, ", "))
	}
}

// sketches is nil for a result that was read from JSON, which has no spans.
func (run Run) sketches(findings []Finding) []string {
	if run.narrator.Graph == nil || len(findings) == 0 {
		return nil
	}
	shown := view.Run{Graph: run.narrator.Graph}
	for _, f := range findings {
		shown.Findings = append(shown.Findings, view.Finding{Trace: f.TraceID, Spans: f.SpanIDs})
	}
	return view.Sketches(shown)
}
