// Package report holds the verifier's result, and all the wording and drawing of
// it for people and for programs.
package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/stormproof/stormproof/internal/plain"
)

// Text writes a result for a reader who does not know the contract. It begins
// with the account, and its last line has the verdict and the account again.
func Text(w io.Writer, r *Result) error { return new(page).result(w, r) }

// ColouredText is Text for a terminal, with each verdict in colour.
func ColouredText(w io.Writer, r *Result) error {
	return (&page{coloured: true}).result(w, r)
}

func (p *page) result(w io.Writer, r *Result) error {
	for i, run := range r.Runs {
		if i > 0 {
			p.WriteByte('\n')
		}
		p.paragraph("", run.Account.Text)
		p.WriteByte('\n')
		if i == 0 {
			p.notes(r.Notes)
		}
		p.run(run)
	}
	if len(r.Runs) > 1 {
		count := map[Verdict]int{}
		for _, run := range r.Runs {
			count[run.Verdict]++
		}
		p.verdictLine(r.Verdict, " over %d runs: %d pass, %d fail, %d inconclusive. %s", len(r.Runs),
			count[Pass], count[Fail], count[Inconclusive], r.Account.Text)
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.line("Note: %s", note)
	}
}

func (p *page) run(run Run) {
	p.record(run)
	p.overview(run)
	p.tasks(run)
	p.times(run)
	p.spouts(run)
	p.partitions(run)
	if run.Verdict == Pass {
		p.proved(run)
		p.notChecked(run)
	}
	p.setbacks(run)
	p.warnings(run)
	p.undecided(run)
	p.missing(run)
	p.hints(run)
	p.violations(run)
	p.expectations(run)
	p.verdict(run)
}

func (p *page) overview(run Run) {
	if run.Spans == 0 {
		p.line("%s: none of its spans is here.", title(run))
		return
	}
	var names []string
	for _, process := range run.Processes {
		name := process.Name
		if process.State == "lost" {
			name += " (crashed)"
		}
		names = append(names, name)
	}
	p.paragraph("", fmt.Sprintf("%s: %s from %s.", title(run), plain.Count(run.Spans, "span"), plain.List(names)))

	t := run.Totals
	if run.Consumer {
		return
	}
	p.line("%s emitted, as %s: one for each task that a tuple goes to.", plain.Count(t.Emits, "tuple"), plain.Count(t.Copies, "copy"))
	if t.Roots > 0 {
		p.paragraph("", fmt.Sprintf("%s tracked, in %s (a root is one attempt)%s.", plain.Count(t.Messages, "message"), plain.Count(t.Roots, "root"), outcomes(t)))
	}
}

func title(run Run) string {
	if run.Consumer {
		return "Consumer group " + run.Topology
	}
	text := "Run " + cmp.Or(run.ID, "without a name")
	if run.Topology != "" {
		text += " of " + run.Topology
	}
	return text
}

func outcomes(t Totals) string {
	var parts []string
	for _, outcome := range []struct {
		n    int
		word string
	}{{t.Acked, "acked"}, {t.Failed, "failed"}, {t.TimedOut, "timed out"}, {t.Abandoned, "abandoned"}} {
		if outcome.n > 0 {
			parts = append(parts, plain.Number(outcome.n)+" "+outcome.word)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}
