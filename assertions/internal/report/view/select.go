package view

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/printable"
)

// Query selects trees. Where both fields are set, a tree must match both.
type Query struct{ Message, Trace string }

// selection is the tops of trees to draw, in groups that each have a caption or none.
type selection []shortlist

const traceDigits = 32

// normalised gives the trace id the form that evidence has.
func (q Query) normalised() (Query, error) {
	if q.Trace == "" {
		return q, nil
	}
	id := strings.ToLower(q.Trace)
	if len(id) > traceDigits || strings.Trim(id, "0123456789abcdef") != "" {
		return q, fmt.Errorf("%q is no trace id, which has up to %d hex digits", printable.Clip(q.Trace, nameLimit), traceDigits)
	}
	q.Trace = strings.Repeat("0", traceDigits-len(id)) + id
	return q, nil
}

// matching returns every attempt of the messages that match. By trace it also
// finds the trees that have no root.
func (f *forest) matching(q Query) selection {
	var found selection
	seen := map[int32]bool{}
	for span := range f.tops() {
		if q.Message != "" && (!f.isRoot(span) || f.TextOf(span) != q.Message) ||
			q.Trace != "" && f.TraceID(span) != q.Trace {
			continue
		}
		if attempts := f.AttemptsOf(span); !seen[attempts[0]] {
			seen[attempts[0]], found = true, append(found, shortlist{tops: attempts})
		}
	}
	slices.SortFunc(found, func(a, b shortlist) int { return f.byTime(a.tops[0], b.tops[0]) })
	return found
}

const (
	sampleMessages = 4
	sampleAttempts = 3
)

var captions = map[string]string{
	"failed": "The first message to fail", "timed out": "The first message to time out",
	"unsettled": "The first tree with no settle", "abandoned": "The first message to be abandoned",
	"rejected": "The first message to be rejected",
	"replayed": "The first message that was replayed", "slowest": "The message with the slowest ack", "first": "The first tree",
}

// sample picks a few messages, each for another reason.
func (f *forest) sample(findings []Finding) (chosen selection, keep map[int32]bool) {
	seen, keep := map[int32]bool{}, map[int32]bool{}
	add := func(caption string, top int32) {
		attempts := f.AttemptsOf(top)
		if len(chosen) < sampleMessages && !seen[attempts[0]] {
			from := max(0, min(slices.Index(attempts, top), len(attempts)-sampleAttempts))
			seen[attempts[0]] = true
			chosen = append(chosen, shortlist{caption, attempts[from:min(len(attempts), from+sampleAttempts)]})
		}
	}
	for _, spans := range f.locate(findings) {
		if len(spans) > 0 {
			f.withAncestors(keep, spans, rowsInSample)
			add("The tree of a finding", f.topOf(spans[0]))
			break
		}
	}
	for _, list := range f.shortlists(1, f.tops()) {
		if len(list.tops) > 0 {
			add(captions[list.reason], list.tops[0])
		}
	}
	return chosen, keep
}

// notFound says what was asked for, and what there is to ask for.
func notFound(q Query, runs []Run) error {
	var wanted string
	switch message := printable.Clip(q.Message, valuesLimit); {
	case q == Query{}:
		return errors.New("no tuple is recorded, so there is no tree to draw")
	case q.Trace == "":
		wanted = fmt.Sprintf("no message has the id %q", message)
	case q.Message == "":
		return fmt.Errorf("no tree begins in trace %s", q.Trace)
	default:
		return fmt.Errorf("message %q has no attempt in trace %s", message, q.Trace)
	}
	if slices.ContainsFunc(runs, func(run Run) bool { return !run.Graph.Complete() }) {
		return fmt.Errorf("%s among the spans that are here, but some are missing, so it may exist; verify says which, and --trace finds a part of a tree", wanted)
	}
	for _, run := range runs {
		for span := range run.Graph.Each(evidence.Emit) {
			if run.Graph.EmitAt(span).IsRoot {
				return fmt.Errorf("%s; the ids here look like %q", wanted, printable.Clip(run.Graph.TextOf(span), valuesLimit))
			}
		}
	}
	return fmt.Errorf("%s: no spout's emit here has a message id; --trace finds untracked tuples", wanted)
}
