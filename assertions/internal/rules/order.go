package rules

import (
	"maps"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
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
	type way struct{ from, to, channel int32 }
	// usual has each channel's newest transfer, and spares most looks at the map.
	newest, usual := map[way]int32{}, slices.Repeat([]int32{none}, int(p.Channels))
	for i, shape := range p.Whole().Each(evidence.Transfer) {
		emit, channel := p.Parent(i), int32(none)
		if i >= shape.Process.Horizon() || !p.is(emit, evidence.Emit) {
			continue
		}
		if leg := p.LegOf(p.CopyAt(i)); leg != nil {
			if channel = leg.Channel; usual[channel] == none || p.Shape(usual[channel]).Place == shape.Place {
				if usual[channel] == none || emit > p.Parent(usual[channel]) {
					usual[channel] = i
				}
				continue
			}
		}
		w := way{p.Shape(emit).Place, shape.Place, channel}
		if last, known := newest[w]; !known || emit > p.Parent(last) {
			newest[w] = i
		}
	}
	misses := make([]bool, p.Channels)
	for c := range p.Copies() {
		if c.Transfer == none {
			misses[p.LegOf(c).Channel] = true
		}
	}
	for _, i := range slices.AppendSeq(spans(usual...), maps.Values(newest)) {
		host, leg := p.Shape(i).Process, p.LegOf(p.CopyAt(i))
		ended := host.Over() && host.Horizon() == host.End() || p.Shape(p.Parent(i)).Process.Over() && p.Lingered(i)
		if !ended || leg != nil && misses[leg.Channel] {
			hold(i)
		}
	}
}
