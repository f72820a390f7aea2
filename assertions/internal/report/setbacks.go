package report

import (
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/internal/plain"
)

const (
	setbacksShown = 10
	// setbacksTold is how many of those get an example.
	setbacksTold = 2
)

func (p *page) setbacks(run Run) {
	if len(run.Setbacks) == 0 {
		return
	}
	p.heading("Where trees failed or timed out (a tree is one attempt and all that came of it):")
	for i, s := range run.Setbacks[:min(len(run.Setbacks), setbacksShown)] {
		p.paragraph("  - ", fmt.Sprintf("%s %s: %s.%s", plain.Count(s.Count, "tree"), strings.ReplaceAll(s.Outcome, "_", " "), s.Meaning, timesOf(s)))
		if i < setbacksTold {
			p.story("    ", s.Findings[0])
		}
	}
	if more := len(run.Setbacks) - setbacksShown; more > 0 {
		p.line("  … and %s; verify --format json has them all", plain.Count(more, "more cause"))
	}
}

func timesOf(s Setback) string {
	var parts []string
	add := func(where string, l Latency) {
		switch {
		case l.Count == 1:
			parts = append(parts, fmt.Sprintf("%s %s", where, plain.Duration(l.Max)))
		case l.Count > 1:
			parts = append(parts, fmt.Sprintf("%s %s (median; at most %s)", where, plain.Duration(l.P50), plain.Duration(l.Max)))
		}
	}
	add("in queues", s.Queued)
	add("in the bolt", s.InBolt)
	if len(parts) == 0 || s.Cause == "dropped" { // the few that arrived would say little of the rest
		return ""
	}
	return " Time " + strings.Join(parts, ", ") + "."
}
