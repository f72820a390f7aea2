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
	hold:    (*pass).holdNewestLoose,
	check: func(p *pass) {
		open := basis{doubt: DoubtOpen}
		for message := range p.Messages() {
			if p.Checked++; p.FateOf(message) == graph.Open {
				p.report(open, func() Finding { return p.openMessage(message) })
			}
		}
		if !p.Closing() {
			p.countRecords()
			p.rootless(graph.Open, open)
		}
		for c, fate := range p.Loose() {
			if p.loose++; fate == graph.Open {
				p.report(open, func() Finding {
					why, _ := p.whyLoose(p.EmitOf(c).Span)
					return found(spans(p.EmitOf(c).Span, c.Transfer, p.ErrorOver(c)),
						"%s has no answer from its bolt, and nothing replays it: %s", p.CopyOf(c), why)
				})
			}
		}
		p.countLoose()
		for i := range p.Refused() {
			p.Checked++
			p.report(open, func() Finding {
				return found(spans(i), "the engine did not take an emit of %s, which is not durable and was not told", p.At(i))
			})
		}
		if p.Closing() {
			return
		}
		if p.Going {
			p.Idle = "the run goes on"
		}
		for _, place := range p.Unrecorded() {
			p.report(open.at(place.Process.Start), func() Finding {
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
	if alike == none && p.HasLookAlike(message) {
		return p.lastAttempt(message, ". An earlier message with its id or its values was done, but the spans cannot tell whether the two are one")
	} else if s := p.StretchOf(message); s != nil && alike == none {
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

// holdNewestLoose keeps the last emit of each kind outside every tree. It stands for the others in what only the end of the run decides.
func (p *pass) holdNewestLoose(hold func(int32)) {
	newest := map[[2]uint64]int32{}
	for e := range p.Emits() {
		if e.InTree || e.Span >= p.RouteOf(e).Process.Horizon() {
			continue
		}
		var fates uint64
		for c := range p.CopiesOf(e) {
			if fates = fates*0x9e3779b97f4a7c15 + 1; c.Transfer != none {
				fates += uint64(p.Shape(c.Transfer).Place+1)<<2 + uint64(min(c.Answer+1, 1))<<1
			}
		}
		newest[[2]uint64{uint64(p.ShapeNumber(e.Span)), fates}] = e.Span
	}
	for _, emit := range newest {
		hold(emit)
	}
}
