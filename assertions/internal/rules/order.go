package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var order = Rule{
	ID: "order", Unit: "transfer",
	Text:    "from task to task, copies arrived in the order of their emits",
	Idle:    "no task got two copies from one sender",
	Meaning: "Copies from one task to another arrive in the order in which they were emitted.",
	Matters: "Bolts rely on this for sequences, windows and the latest value of a key.",
	Causes:  "Several threads that drain one queue; an old link that is still read beside a new one.",
	Fault:   "The engine's.",
	hold:    (*pass).holdNewestArrivals,
	check: func(p *pass) {
		type arrival struct{ transfer, emit int32 }
		newest := map[[2]int32]*arrival{}
		// lastWay has the way on which each place last got a copy, which spares most looks at the map.
		type way struct {
			from   int32
			newest *arrival
		}
		lastWay := make([]way, p.Places.Len())
		for i, shape := range p.Whole().Each(evidence.Transfer) {
			emit := p.Parent(i)
			if !p.is(emit, evidence.Emit) {
				continue
			}
			from, known := p.Shape(emit).Place, &lastWay[shape.Place]
			if known.newest == nil || known.from != from {
				*known = way{from, newest[[2]int32{from, shape.Place}]}
			}
			isNext := p.IsNext(i, shape.Process)
			if known.newest != nil && isNext {
				p.Checked++
			}
			switch last := known.newest; {
			case last == nil:
				newest[[2]int32{from, shape.Place}] = &arrival{i, emit}
			case emit > last.emit:
				*last = arrival{i, emit}
			case isNext && p.Before(emit, last.emit) && p.Before(last.transfer, i):
				p.report(present, func() Finding {
					return found(spans(i, emit, last.transfer, last.emit), "on the way from %s to %s, a copy of %s was overtaken by one of %s, which was emitted later",
						p.At(emit), p.At(i), p.Tuple(emit), p.Tuple(last.emit))
				})
			}
		}
	},
}

// holdNewestArrivals keeps the last copy that came each way. no-loss and sound-drop also hold others against it.
func (p *pass) holdNewestArrivals(hold func(int32)) {
	newest, misses := make([]*graph.Copy, p.Channels), make([]bool, p.Channels)
	// Where the engine lacks routing, one channel may lead to several processes.
	elsewhere := map[[2]int32]*graph.Copy{}
	for c := range p.Whole().Copies() {
		channel := p.LegOf(c).Channel
		if c.Transfer == none {
			misses[channel] = misses[channel] || !c.Dropped && p.Has(p.EmitOf(c).Span)
		} else if to := p.Shape(c.Transfer); c.Transfer < to.Process.Horizon() {
			if last := newest[channel]; last != nil && p.Shape(last.Transfer).Place != to.Place {
				elsewhere[[2]int32{channel, p.Shape(last.Transfer).Place}] = last
			}
			newest[channel] = c
			if len(elsewhere) > 0 {
				delete(elsewhere, [2]int32{channel, to.Place})
			}
		}
	}
	for _, c := range elsewhere {
		newest = append(newest, c)
	}
	for _, c := range newest {
		if c == nil {
			continue
		}
		leg, host := p.LegOf(c), p.Shape(c.Transfer).Process
		if ended := host.Over() && host.Horizon() == host.End() || leg.Route.Process.Over() && p.Lingered(c.Transfer); !ended || misses[leg.Channel] {
			hold(c.Transfer)
		}
	}
}
