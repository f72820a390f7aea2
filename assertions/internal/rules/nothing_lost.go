package rules

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

var nothingLost = Rule{
	ID: "nothing-lost", Unit: "message", OfConsumers: true,
	Text:    "none was lost",
	Idle:    "no tuple was sent to any bolt",
	Meaning: "No message was given up, or left unfinished for good, and no untracked or unanchored copy failed or went missing.",
	Matters: "Lost work never reached the end of the topology, and nothing will bring it there. For at-most-once delivery, give --allow nothing-lost.",
	Causes:  "A commit or a resume beyond an unfinished record; a tuple that a bolt fails on every attempt; a spout that does not replay, or replays with a new id and new values; a spout that is not durable and crashed or moved; an emit without a message id or an anchor.",
	Fault:   "That of the spout or bolt which the report names. The engine may have kept every other rule.",
	check: func(p *pass) {
		giveUps := map[*graph.Emit]int32{}
		for i := range p.Each(evidence.GiveUp) {
			giveUps[p.EmitAt(i)] = i
		}
		for message := range p.Messages() {
			switch p.Checked++; p.FateOf(message) {
			case graph.Open:
				p.open++
			case graph.Lost:
				p.report(dagger.at(p.LossShownBy(message)), func() Finding { return p.lostMessage(message, giveUps) })
			}
		}
		for range p.Refused() {
			p.open++
		}
		if !p.Closing() {
			p.open += int(p.countRecords()[graph.Open])
			p.rootless(graph.Lost, dagger)
		}
		for c, fate := range p.Loose() {
			switch p.loose++; fate {
			case graph.Open:
				p.open++
			case graph.Lost:
				p.report(dagger.at(p.CopyLossShownBy(c)), func() Finding { return p.lostCopy(c) })
			}
		}
		if p.countLoose(); p.Going {
			return
		}
		if p.open > 0 {
			p.Idle = fmt.Sprintf("none is shown to be lost, but the fate of %s is open", plain.Number(p.open))
		} else if p.Aborted() {
			p.Idle = "none is shown to be lost, but the run was aborted"
		} else if len(p.Unrecorded()) > 0 {
			p.Idle = "none is shown to be lost, but some emits may have gone unrecorded"
		}
	},
}

// countRecords adds the records that were no roots to what was checked.
func (p *pass) countRecords() [graph.Fates]int64 {
	records := p.Records()
	if p.IsConsumer() && records == [graph.Fates]int64{} {
		p.Idle = "no record was fetched"
	}
	for _, n := range records {
		p.Checked += int(n)
	}
	return records
}

// countLoose adds the copies outside every tree to what was checked.
func (p *pass) countLoose() {
	switch n := p.loose; {
	case n == 0, p.Closing():
	case p.Checked == 0:
		p.Checked, p.Unit = n, "untracked copy"
	default:
		p.Text += fmt.Sprintf("; so too for %s outside every tree", plain.Count(n, "copy"))
	}
}

func (p *pass) lostMessage(message *graph.Message, giveUps map[*graph.Emit]int32) Finding {
	for _, root := range slices.Backward(p.AttemptsOf(message.LastRoot)) {
		if giveUp, gaveUp := giveUps[p.EmitAt(root)]; gaveUp {
			finding := p.lastAttempt(message, ". The message was given up: "+Whole(p.TextOf(giveUp)))
			finding.Spans = append(finding.Spans, giveUp)
			return finding.by(Nobody)
		}
	}
	if s := p.StretchOf(message); s != nil && s.Standing == graph.Passed {
		return p.atItsPosition(message, s).by(Spout)
	}
	return p.notReplayed(message)
}

func (p *pass) atItsPosition(message *graph.Message, s *graph.Stretch) Finding {
	finding := p.lastAttempt(message, fmt.Sprintf(". It is at offset %d%s", p.Offset(message.LastRoot), p.standing(s.Standing, s.PassedBy)))
	finding.Spans = append(finding.Spans, spans(s.PassedBy)...)
	return finding
}

func (p *pass) lostCopy(c *graph.Copy) Finding {
	emit, what := p.EmitOf(c).Span, "never arrived"
	if c.Answer != none {
		what = "was failed"
	} else if c.Dropped {
		what = "was dropped"
	}
	why, fault := p.whyLoose(emit)
	return found(spans(emit, c.Transfer, p.ErrorOver(c), c.Answer), "%s %s, and nothing replays it: %s", p.CopyOf(c), what, why).by(fault)
}

// whyLoose names the emit at which an emit's ancestry leaves all trees.
func (p *pass) whyLoose(emit int32) (why, fault string) {
	for p.Shape(emit).Anchors > 0 {
		above := p.Parent(emit)
		if above == none || p.Op(above) != evidence.Transfer || p.EmitOf(p.CopyAt(above)) == nil {
			return "it is anchored to no tracked tuple", Nobody
		}
		if source := p.EmitOf(p.CopyAt(above)); source.InTree {
			return p.At(emit) + " anchored it too late", Bolt
		} else {
			emit = source.Span
		}
	}
	if p.RouteOf(p.EmitAt(emit)).Component.IsBolt() {
		return p.At(emit) + " emitted without an anchor", Bolt
	}
	return p.At(emit) + " emitted without a message id", Spout
}
