package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/printable"
)

const none = graph.None

func spans(positions ...int32) []int32 {
	return slices.DeleteFunc(positions, func(i int32) bool { return i == none })
}

func found(witnesses []int32, format string, args ...any) Finding {
	return Finding{Message: fmt.Sprintf(format, args...), Spans: witnesses}
}

func (f Finding) by(fault string) Finding {
	f.Fault = fault
	return f
}

// quoted sets off a user's text, which may be long.
func quoted(text string) string { return strconv.Quote(printable.Clip(text, 120)) }

// recorder names the process of a span.
func (p *pass) recorder(span int32) string { return p.Shape(span).Process.Name() }

// task reads like "task 4 (split)".
func (p *pass) task(task int64) string {
	if component := p.Topology.Component(task); component != nil {
		return fmt.Sprintf("task %d (%s)", task, component.ID)
	}
	return fmt.Sprintf("task %d", task)
}

// at reads like "task 4 (split) on w1".
func (p *pass) at(span int32) string {
	if shape := p.Shape(span); shape.Place != none {
		return p.task(shape.Task) + " on " + p.recorder(span)
	}
	return p.recorder(span)
}

// named reads like "the ack span of task 4 (split) on w1".
func (p *pass) named(span int32) string {
	if name := p.Shape(span).Name; name != "" {
		return fmt.Sprintf("the %s span of %s", printable.Clip(name, 40), p.at(span))
	}
	return "a span of " + p.at(span)
}

// copyOf reads like "the copy from task 6 (lines) on w2 to task 4 (split) on w1".
func (p *pass) copyOf(c *graph.Copy) string {
	emit, leg := p.EmitOf(c), p.LegOf(c)
	to := p.task(leg.Target)
	if c.Transfer != none {
		to = p.at(c.Transfer)
	} else if leg.Host != nil {
		to += " on " + leg.Host.Name()
	}
	return fmt.Sprintf("the copy from %s to %s", p.at(emit.Span), to)
}

// tuple names what a span is about, for a sentence that has a second tuple in it.
func (p *pass) tuple(span int32) string {
	if root := p.RootAbove(span); root != none {
		return "message " + quoted(p.TextOf(root))
	}
	return "trace " + p.TraceID(span)
}
