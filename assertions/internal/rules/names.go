package rules

import (
	"fmt"
	"strconv"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

// Teller names the things of one run, for a reader who has not seen the contract.
type Teller struct{ *graph.Graph }

// Quoted sets off a user's text, which may be long.
func Quoted(text string) string { return strconv.Quote(printable.Clip(text, 120)) }

// Whole is Quoted for a reason, of which the reader wants all.
func Whole(text string) string { return strconv.Quote(printable.Clip(text, 10_000)) }

// Recorder names the process of a span.
func (t Teller) Recorder(span int32) string { return t.Shape(span).Process.Name() }

// Task reads like "task 4 (split)".
func (t Teller) Task(task int64) string {
	if component := t.Topology.Component(task); component != nil {
		return fmt.Sprintf("task %d (%s)", task, component.ID)
	}
	return fmt.Sprintf("task %d", task)
}

// At reads like "task 4 (split) on w1".
func (t Teller) At(span int32) string {
	if shape := t.Shape(span); shape.Place != none && !t.IsConsumer() {
		return t.Task(shape.Task) + " on " + t.Recorder(span)
	}
	return t.Recorder(span)
}

// Named reads like "the ack span of task 4 (split) on w1".
func (t Teller) Named(span int32) string {
	if name := t.Shape(span).Name; name != "" {
		return fmt.Sprintf("the %s span of %s", printable.Clip(name, 40), t.At(span))
	}
	return "a span of " + t.At(span)
}

// CopyOf reads like "the copy from task 6 (lines) on w2 to task 4 (split) on w1".
func (t Teller) CopyOf(c *graph.Copy) string {
	emit, leg := t.EmitOf(c), t.LegOf(c)
	to := t.Task(leg.Target)
	if c.Transfer != none {
		to = t.At(c.Transfer)
	} else if leg.Host != nil {
		to += " on " + leg.Host.Name()
	}
	return fmt.Sprintf("the copy from %s to %s", t.At(emit.Span), to)
}

// Tasks reads like "task 4 (split) and task 5 (count)".
func (t Teller) Tasks(tasks []int64) string {
	if len(tasks) == 0 {
		return "no task"
	}
	names := make([]string, len(tasks))
	for i, task := range tasks {
		names[i] = t.Task(task)
	}
	return plain.List(names)
}

// Attempt reads like `message "7" (attempt 2)`. It is "" for a span with no root above it.
func (t Teller) Attempt(span int32) string {
	root := t.RootAbove(span)
	if root == none {
		return ""
	}
	number, _ := t.Graph.Attempt(root)
	return fmt.Sprintf("message %s (attempt %d)", Quoted(t.TextOf(root)), number)
}

// Ending says how far an attempt got, as in "timed out, with no ack from task 2", and gives the spans that show it.
func (t Teller) Ending(root *graph.Emit) (text string, shownBy []int32) {
	text, shownBy = "had no outcome", spans(root.Span, root.Settle)
	if root.Settle != none {
		text = OutcomeText(t.Shape(root.Settle).Word)
	} else if process := t.Shape(root.Span).Process; process.State == evidence.Lost {
		text = "was pending when " + process.Name() + " crashed"
	}
	if root.FullyAcked() && root.Stale {
		return text + ", but a task with keyed state passed over its copy as stale", shownBy
	}
	if root.FullyAcked() {
		if root.Settle == none || t.Shape(root.Settle).Word != evidence.Acked {
			text += ", although every copy was acked"
		}
		return text, shownBy
	}
	c := t.Copy(root.Unacked)
	if c.Transfer == none {
		return text + ", and the copy for " + t.Task(t.LegOf(c).Target) + " never arrived", shownBy
	}
	if c.Answer == none {
		return text + ", with no ack from " + t.At(c.Transfer), append(shownBy, spans(c.Transfer, t.ErrorOver(c))...)
	}
	how := " failed its copy"
	if t.Shape(c.Answer).Word == evidence.Restarted {
		how = " was restarted while it held a copy"
	}
	return text + ": " + t.At(c.Answer) + how, append(shownBy, spans(c.Answer, t.ErrorOver(c))...)
}

// ErrorOver returns the last error that a bolt had while it held a copy, or none.
func (t Teller) ErrorOver(c *graph.Copy) int32 {
	switch {
	case c.Transfer == none:
		return none
	case c.Answer == none:
		return t.ErrorBetween(c.Transfer, t.Len())
	}
	return t.ErrorBetween(c.Transfer, c.Answer)
}

// WhyReplayed reads like "attempt 1 timed out". It is "" for a first attempt.
func (t Teller) WhyReplayed(root int32) string {
	number, _ := t.Graph.Attempt(root)
	if number == 1 {
		return ""
	}
	before := t.EmitAt(t.AttemptsOf(root)[number-2])
	ending, _ := t.Ending(before)
	text := fmt.Sprintf("attempt %d %s", number-1, ending)
	if before.Settle == none || t.Shape(before.Settle).Word != evidence.Acked {
		return text
	}
	if process := t.Shape(before.Span).Process; process.State == evidence.Lost && process != t.Shape(root).Process {
		return text + ", but " + process.Name() + " crashed, and the spout went on from an earlier position"
	}
	return text + ", but the spout sent it again"
}

// Tuple names what a span is about, for a sentence that has a second tuple in it.
func (t Teller) Tuple(span int32) string {
	if attempt := t.Attempt(span); attempt != "" {
		return attempt
	}
	return "trace " + t.TraceID(span)
}

// OutcomeText reads like "timed out" or "was acked".
func OutcomeText(outcome evidence.Word) string {
	switch outcome {
	case evidence.TimedOut:
		return "timed out"
	case evidence.Failed:
		return "failed"
	}
	return "was " + string(outcome)
}

// DropReason completes "saying that".
func DropReason(reason evidence.Word) string {
	switch reason {
	case evidence.Moved:
		return "its task had moved to another worker"
	case evidence.Link:
		return "the link between the workers broke"
	}
	return "the worker was stopping"
}
