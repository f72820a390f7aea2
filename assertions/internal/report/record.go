package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormproof/stormproof/internal/plain"
)

// Record says which part of a trimmed run was judged from its spans, and which is taken from the run's record.
type Record struct {
	// Vouches is set if the record stands in for the deleted spans. If not, the run cannot pass.
	Vouches bool `json:"vouches"`
	// SpansHere were judged now. SpansDeleted, if the record tells, were judged while the run went on.
	SpansHere    int `json:"spans_here"`
	SpansDeleted int `json:"spans_deleted,omitempty"`
	// BrokenHere has the rules and denied warnings that the spans here show, and BrokenOnRecord those that only the record does.
	BrokenHere     []string `json:"broken_here"`
	BrokenOnRecord []string `json:"broken_on_record"`
	// Text says all this in words.
	Text string `json:"text"`
}

// Vouched returns the recorded run, with the trees and the violations of the spans that are here.
func Vouched(here, recorded Run, deleted int, until time.Time) Run {
	run := recorded
	run.narrator, run.Record = here.narrator, newRecord(here, recorded, deleted)
	run.Record.Vouches = true
	run.Record.Text += fmt.Sprintf(" Taken from the run's record, which matches these files: the account, the counts and all else, "+
		"as worker up found them before it deleted %s from up to %s.", plain.Count(deleted, "span"), until.UTC().Format("2006-01-02 15:04:05 MST"))
	run.addViolations(here)
	return run
}

// Unvouched returns the run that is here, with the violations of the recorded one, which may be the zero Run.
// why completes a sentence about the record.
func Unvouched(here, recorded Run, deleted int, why string) Run {
	run := here
	run.Record = newRecord(here, recorded, deleted)
	if broken := run.Record.BrokenOnRecord; len(broken) > 0 {
		run.Record.Text += fmt.Sprintf(" Taken from the run's record: the findings of %s.", plain.List(broken))
	}
	lack := "Nothing vouches for the deleted spans, since the run's record " + why + "."
	run.Record.Text += " " + lack
	// The usual guesses at why spans are missing would mislead.
	run.Missing, run.Hints, run.Verdict = append([]string{lack}, run.Missing...), []Hint{}, Worse(run.Verdict, Inconclusive)
	run.addViolations(recorded)
	return run
}

func newRecord(here, recorded Run, deleted int) *Record {
	r := &Record{SpansHere: here.Spans, SpansDeleted: deleted, BrokenHere: broken(here), BrokenOnRecord: []string{}}
	for _, id := range broken(recorded) {
		if !slices.Contains(r.BrokenHere, id) {
			r.BrokenOnRecord = append(r.BrokenOnRecord, id)
		}
	}
	shown := "no violation, and cannot prove the run"
	if len(r.BrokenHere) > 0 {
		shown = "that the run broke " + plain.List(r.BrokenHere)
	}
	r.Text = fmt.Sprintf("This run was trimmed by --keep. Judged here: the remaining %s, which by themselves show %s.", plain.Count(here.Spans, "span"), shown)
	return r
}

func broken(run Run) []string {
	ids := append([]string{}, ruleIDs(withVerdict(run, Fail))...)
	for _, warning := range run.Warnings {
		if warning.Denied {
			ids = append(ids, warning.ID)
		}
	}
	return ids
}

// addViolations takes from another judgement of the run what only that has found.
func (run *Run) addViolations(other Run) {
	known := broken(*run)
	for _, rule := range withVerdict(other, Fail) {
		if !slices.Contains(known, rule.ID) {
			run.Rules, run.Verdict = put(run.Rules, rule, func(r Rule) bool { return r.ID == rule.ID }), Fail
		}
	}
	for _, warning := range other.Warnings {
		if warning.Denied && !slices.Contains(known, warning.ID) {
			run.Warnings, run.Verdict = put(run.Warnings, warning, func(w Warning) bool { return w.ID == warning.ID }), Fail
		}
	}
}

func put[T any](list []T, item T, replaces func(T) bool) []T {
	if at := slices.IndexFunc(list, replaces); at >= 0 {
		list[at] = item
		return list
	}
	return append(list, item)
}

func (p *page) record(run Run) {
	if run.Record != nil {
		p.paragraph("", run.Record.Text)
		p.WriteByte('\n')
	}
}

// proviso is for the last line, which is all that some people read.
func (r *Record) proviso() string {
	if r == nil || !r.Vouches {
		return ""
	}
	return fmt.Sprintf(" For %s, that is the word of the run's record.", plain.Count(r.SpansDeleted, "deleted span"))
}
