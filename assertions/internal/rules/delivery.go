package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var noLoss = Rule{
	ID: "no-loss", Unit: "copy",
	Text: "none was lost; each reached its task",
	check: func(p *pass) {
		// lastArrived is the last copy of each channel that was transferred.
		lastArrived := make([]*graph.Copy, p.Channels)
		for c := range p.Copies() {
			if c.Transfer != none {
				lastArrived[p.LegOf(c).Channel] = c
			}
		}
		for c := range p.Copies() {
			switch {
			case c.Transfer != none:
				p.Checked++
			case c.Dropped:
				p.Checked++
				p.Text = "none vanished; each reached its task, or its drop was recorded"
			default:
				p.checkMissingCopy(c, lastArrived[p.LegOf(c).Channel])
			}
		}
	},
}

func (p *pass) checkMissingCopy(c, lastArrived *graph.Copy) {
	leg, emit := p.LegOf(c), p.EmitOf(c).Span
	// Without a host the channel is not known: the later copy may have gone elsewhere.
	overtaken := leg.Host != nil && lastArrived != nil && p.EmitOf(lastArrived).Span > emit
	if p.Lacking(evidence.LacksDrops) {
		p.excuse("which did not arrive, from an engine that cannot record drops")
		return
	}
	if leg.Route.Process.State == evidence.Lost && !overtaken {
		p.excuse("in flight when their sender crashed")
		return
	}
	p.Checked++
	on := absentFrom(leg.Route.Process, leg.Host)
	if overtaken {
		on = dagger
	} else if p.Lacking(evidence.LacksRouting) {
		on = absentFromAny
	}
	p.report(on, func() Finding {
		const lost = "%s has no record of arriving or of being dropped"
		if overtaken {
			return found(spans(emit, p.EmitOf(lastArrived).Span, lastArrived.Transfer), lost+", though a later copy between the same two tasks arrived", p.CopyOf(c))
		}
		return found(spans(emit), lost, p.CopyOf(c))
	})
}

var noDuplicate = Rule{
	ID: "no-duplicate", Unit: "transfer",
	Text: "no copy was handed to its bolt twice",
	check: func(p *pass) {
		for i := range p.Each(evidence.Transfer) {
			p.Checked++
			if first := p.CopyAt(i).Transfer; first != i {
				p.report(present, func() Finding {
					to := "twice to " + p.At(i)
					if p.Shape(first).Place != p.Shape(i).Place {
						to = "both to " + p.At(first) + " and to " + p.At(i)
					}
					if emit := p.Parent(i); emit != none {
						return found(spans(i, first, emit), "one copy from %s was handed %s", p.At(emit), to)
					}
					return found(spans(i, first), "one copy was handed %s", to)
				})
			}
		}
	},
}

var integrity = Rule{
	ID: "integrity", Unit: "transfer",
	Text: "the values arrived as they were sent",
	check: func(p *pass) {
		for i := range p.Each(evidence.Transfer) {
			if emit := p.Parent(i); p.is(emit, evidence.Emit) {
				p.Checked++
				if sent, received := p.Value(emit), p.Value(i); sent != received {
					p.report(present, func() Finding {
						return found(spans(i, emit), "the values changed on their way from %s to %s: digest %016x became %016x", p.At(emit), p.At(i), sent, received)
					})
				}
			}
		}
	},
}

var order = Rule{
	ID: "order", Unit: "transfer",
	Text: "from task to task, copies arrived in the order of their emits",
	check: func(p *pass) {
		type arrival struct{ transfer, emit int32 }
		newest := map[[2]int32]*arrival{}
		// lastWay has the way on which each place last got a copy, which spares most looks at the map.
		type way struct {
			from   int32
			newest *arrival
		}
		lastWay := make([]way, p.Places.Len())
		for i, shape := range p.Each(evidence.Transfer) {
			emit := p.Parent(i)
			if !p.is(emit, evidence.Emit) {
				continue
			}
			p.Checked++
			from, known := p.Shape(emit).Place, &lastWay[shape.Place]
			if known.newest == nil || known.from != from {
				*known = way{from, newest[[2]int32{from, shape.Place}]}
			}
			switch last := known.newest; {
			case last == nil:
				newest[[2]int32{from, shape.Place}] = &arrival{i, emit}
			case emit > last.emit:
				*last = arrival{i, emit}
			case p.Before(emit, last.emit) && p.Before(last.transfer, i):
				p.report(present, func() Finding {
					return found(spans(i, emit, last.transfer, last.emit), "on the way from %s to %s, a copy of %s was overtaken by one of %s, which was emitted later",
						p.At(emit), p.At(i), p.Tuple(emit), p.Tuple(last.emit))
				})
			}
		}
	},
}
