package rules

import (
	"fmt"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var nothingOpen = Rule{
	ID: "nothing-open", Unit: "message", OfConsumers: true,
	Text:    "the fate of each is known",
	Idle:    "no tuple was sent to any bolt",
	Meaning: "The spans show of each message, and each untracked or unanchored copy, whether it was done, rejected, owed or lost; and the run was not aborted.",
	Matters: "Open work may or may not have reached the end of the topology, so the run is inconclusive. This rule never fails.",
	Causes:  "An abort; a run that was stopped while replays were owed; ids that do not tell one message from another; an untracked copy without an answer; a spout that is not durable and crashed, moved or restarted.",
	Fault:   "Nobody's if the run was cut short. If the spout's ids are unique, say so with unique_ids.",
	check: func(p *pass) {
		open := basis{doubt: DoubtOpen}
		for _, message := range p.Messages.All() {
			if p.Checked++; p.FateOf(message) == graph.Open {
				p.report(open, func() Finding { return p.openMessage(message) })
			}
		}
		p.countRecords()
		p.rootless(graph.Open, open)
		loose := 0
		for c, fate := range p.Loose() {
			if loose++; fate == graph.Open {
				p.report(open, func() Finding {
					why, _ := p.whyLoose(p.EmitOf(c).Span)
					return found(spans(p.EmitOf(c).Span, c.Transfer, p.ErrorOver(c)),
						"%s has no answer from its bolt, and nothing replays it: %s", p.CopyOf(c), why)
				})
			}
		}
		p.countLoose(loose)
		for i := range p.Refused() {
			p.Checked++
			p.report(open, func() Finding {
				return found(spans(i), "the engine did not take an emit of %s, which is not durable and was not told", p.At(i))
			})
		}
		for _, place := range p.Unrecorded() {
			p.report(open, func() Finding {
				how := "was moved, restarted or stopped on"
				if place.Process.State == evidence.Lost {
					how = "crashed with"
				}
				return found(spans(place.Process.Start), "%s %s %s, so its last emits may have gone unrecorded, and nothing shows that they would be sent again",
					p.Task(place.Task), how, place.Process.Name())
			})
		}
		if stop := p.Abort(); stop != none && p.Unknown.Count == 0 {
			p.report(open, func() Finding {
				return found(spans(stop), "the run was aborted, so its spouts and bolts may have had more to do")
			})
		}
	},
}

func (p *pass) openMessage(message *graph.Message) Finding {
	alike := p.LookAlike(message)
	if s := p.StretchOf(message); s != nil && alike == none {
		return p.atItsPosition(message, s)
	} else if alike == none {
		return p.leftOpen(message)
	}
	has := "the same id and values"
	if p.Value(alike) != p.Value(message.LastRoot) {
		has = "the same id but other values"
	} else if p.TextNumber(alike) != p.TextNumber(message.LastRoot) {
		has = "the same values under the id " + Quoted(p.TextOf(alike))
	} else if stream := p.Shape(alike).Stream; stream != p.Shape(message.LastRoot).Stream {
		has = "the same id and values on the stream " + Quoted(stream)
	} else if p.Shape(alike).Opaque {
		has = "the same id, and values that the recorder cannot see"
	}
	finding := p.lastAttempt(message, fmt.Sprintf(". A message from %s with %s was done, but the spans cannot tell whether that was its replay", p.At(alike), has))
	finding.Spans = append(finding.Spans, alike)
	return finding
}
