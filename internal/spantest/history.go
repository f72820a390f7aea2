// Package spantest writes histories of spans by hand, for the verifier's tests.
// It shares no code with the recorder, and lets a test break any rule.
package spantest

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// History is the spans of one run.
type History struct {
	Run, Topology string
	Spans         []*Span
	// Now is the time of the last span. Each span adds a microsecond.
	Now    time.Duration
	lastID uint64
}

// Span is one recorded span. Attributes are named without "tuple.".
type Span struct {
	Run, Process      string
	Trace, ID, Parent uint64
	Links             []*Span
	End               time.Duration
	Attributes        map[string]any
	// JaegerWarning, if any, is added as Jaeger adds it.
	JaegerWarning string
}

// Set sets an attribute, or with nil removes it.
func (s *Span) Set(name string, value any) *Span {
	if s.Attributes[name] = value; value == nil {
		delete(s.Attributes, name)
	}
	return s
}

// Remove loses spans, leaving gaps.
func (h *History) Remove(spans ...*Span) {
	h.Spans = slices.DeleteFunc(h.Spans, func(s *Span) bool { return slices.Contains(spans, s) })
}

// Process records spans, numbering them.
type Process struct {
	ID    string
	Start *Span
	// Seq is the number of the last span.
	Seq     int
	history *History
}

// Start begins a process whose id is the worker's name and a number.
func (h *History) Start(worker string) *Process {
	p := &Process{ID: fmt.Sprintf("%s-%d", worker, len(h.Spans)), history: h}
	p.Start = p.Record("start", nil).Set("contract", 1).Set("worker", worker).Set("topology", h.Topology)
	return p
}

// Record adds a span of any op, in a new trace if it has no parent.
func (p *Process) Record(op string, parent *Span) *Span {
	h := p.history
	p.Seq++
	h.Now += time.Microsecond
	h.lastID++
	id := h.lastID * 0x9e3779b97f4a7c15 // distinct, and spread over all 64 bits
	s := &Span{Run: h.Run, Process: p.ID, Trace: id, ID: id, End: h.Now, Attributes: map[string]any{"op": op, "seq": p.Seq}}
	if parent != nil {
		s.Trace, s.Parent = parent.Trace, parent.ID
	}
	h.Spans = append(h.Spans, s)
	return s
}

// Assign adopts an assignment.
func (p *Process) Assign(tasks map[*Process][]int) *Span {
	byID := map[string][]int{}
	for process, own := range tasks {
		byID[process.ID] = own
	}
	text, _ := json.Marshal(byID) // strings and ints always encode
	return p.Record("assign", p.Start).Set("epoch", 1).Set("assignment", string(text))
}

// Stop ends the process.
func (p *Process) Stop(reason string) *Span { return p.Record("stop", p.Start).Set("reason", reason) }

// Reap records that another process died after its last span.
func (p *Process) Reap(dead *Process) *Span {
	return p.Record("reap", p.Start).Set("process", dead.ID).Set("last_seq", dead.Seq)
}

// Error records a task's panic.
func (p *Process) Error(task int) *Span {
	return p.Record("error", nil).Set("task", task).Set("reason", "panic")
}
