package explain

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/plain"
)

const maxExamples = 3

// Kind is what the trees of a Setback have in common.
type Kind struct {
	Outcome evidence.Word
	Cause   Cause
	// Component is "" if the cause lies at no bolt, or at one that the topology does not name.
	Component string
}

// Setback counts trees that failed or timed out in the same way.
type Setback struct {
	Kind
	Times
	rules.Kept
}

// meanings have BOLT where the bolt is named.
var meanings = map[Cause]string{
	failed:      "BOLT failed a copy",
	restarted:   "BOLT was restarted while it held a copy",
	dropped:     "a copy for BOLT was dropped by the engine",
	held:        "BOLT was handed a copy, and never acked or failed it",
	crashed:     "BOLT had not acked or failed a copy when its worker crashed",
	interrupted: "BOLT had not acked or failed a copy when its task moved, restarted or left with its worker",
	undelivered: "BOLT never got its copy",
	queued:      "the acks came too late: the slowest copy spent most of its time queued for BOLT",
	slow:        "the acks came too late: the slowest copy spent most of its time in BOLT",
	uncounted:   "by the clocks every copy was acked in time, so an ack was lost or delayed on its way to the acker, or not counted there",
	blocked:     "the engine's coarse timer fired before the timeout, as it does when the spout has blocked in a call",
	early:       "the engine did not wait for the timeout",
	unknown:     "the spans do not show why",
}

// Meaning completes a sentence like "3 trees timed out:".
func (k Kind) Meaning() string {
	if k.Component == "" {
		return k.Cause.at("")
	} else if k.Cause == blocked {
		return strings.Replace(meanings[blocked], "the spout", "the spout "+k.Component, 1)
	}
	return k.Cause.at("the bolt " + k.Component)
}

func (c Cause) at(bolt string) string {
	if c == unknown && bolt != "" {
		return "no ack by " + bolt + " is here, but it may be among the missing spans"
	}
	return strings.Replace(meanings[c], "BOLT", cmp.Or(bolt, "a bolt"), 1)
}

// Setbacks gives each root that failed or timed out one cause. The most frequent is first.
func (c Clocks) Setbacks() []*Setback {
	q := newInquiry(c)
	byKind := map[Kind]*Setback{}
	for _, earlier := range c.past.setbacks {
		byKind[earlier.Kind] = &Setback{Kind: earlier.Kind, Kept: earlier.Clipped()}
		byKind[earlier.Kind].merge(&earlier.Times)
	}
	for _, outcome := range []evidence.Word{evidence.Failed, evidence.TimedOut} {
		var why func(*graph.Emit) (Cause, *graph.Copy)
		for root := range c.settled(outcome) {
			if why == nil { // most runs need no search
				why = q.prepare(outcome)
			}
			cause, culprit := why(root)
			kind := Kind{Outcome: outcome, Cause: cause}
			if cause == blocked {
				kind.Component = name(c.RouteOf(root).Component)
			} else if culprit != nil {
				kind.Component = name(c.Topology.Component(c.LegOf(culprit).Target))
			}
			if byKind[kind] == nil {
				byKind[kind] = &Setback{Kind: kind}
			}
			byKind[kind].add(q, root, culprit)
		}
	}
	return slices.SortedFunc(maps.Values(byKind), func(a, b *Setback) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Component, b.Component))
	})
}

// settled yields the roots whose first outcome is this one, in order.
func (c Clocks) settled(outcome evidence.Word) iter.Seq[*graph.Emit] {
	return func(yield func(*graph.Emit) bool) {
		occurs := false
		for shape := range c.Tallies() {
			occurs = occurs || shape.Word == outcome
		}
		if !occurs {
			return
		}
		for root := range c.Emits() {
			if root.Settle != none && c.Shape(root.Settle).Word == outcome && !yield(root) {
				return
			}
		}
	}
}

func (s *Setback) add(q *inquiry, root *graph.Emit, culprit *graph.Copy) {
	if culprit != nil {
		s.Times.add(q.Clocks, culprit)
	}
	if s.Count++; s.Count <= maxExamples {
		s.Add(q.Graph, s.example(q, root, culprit), maxExamples)
	}
}

func (s *Setback) example(q *inquiry, root *graph.Emit, culprit *graph.Copy) rules.Finding {
	spans, bolt, times := []int32{root.Settle, root.Span}, "", ""
	if culprit != nil {
		teller := rules.Teller{Graph: q.Graph}
		spans = append(spans, q.EmitOf(culprit).Span, culprit.Transfer, culprit.Answer, q.drop(culprit), teller.ErrorOver(culprit))
		if bolt = teller.Task(q.LegOf(culprit).Target); culprit.Transfer != none {
			bolt = teller.At(culprit.Transfer)
		}
		times = q.timesOf(culprit)
	}
	return rules.Finding{
		Message: fmt.Sprintf("the tree %s: %s%s", rules.OutcomeText(s.Outcome), s.Cause.at(bolt), times),
		Spans:   slices.DeleteFunc(spans, func(span int32) bool { return span == none }),
	}
}

func (c Clocks) timesOf(cp *graph.Copy) string {
	var parts []string
	if took, known := c.Queued(cp); known {
		parts = append(parts, plain.Duration(took)+" queued")
	}
	if took, known := c.inBolt(cp); known {
		parts = append(parts, plain.Duration(took)+" in the bolt")
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
