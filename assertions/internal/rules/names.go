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
	if shape := t.Shape(span); shape.Place != none {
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
