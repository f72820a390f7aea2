package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var unanchored = Rule{
	ID: "unanchored", Unit: "emit",
	Text:    "a bolt with tracked input gave no anchor, so a failure further on is not replayed",
	Meaning: "A bolt that gets tracked tuples emitted one without an anchor.",
	Matters: "The new tuple is outside the tree, so nothing is replayed if it is lost or failed.",
	Causes:  "An emit call that leaves its input out; output made on a tick.",
	Fault:   "The bolt's, unless that output may be lost.",
	check: func(p *pass) {
		// What a bolt got matters in a later window too, but only if it emits at all.
		emits := func(c *evidence.Component) bool { return c.IsBolt() && len(c.Streams) > 0 && !p.past.hasTracked(c) }
		if !slices.ContainsFunc(p.Routes, isUnanchored) && (!p.Closing() || !slices.ContainsFunc(p.Topology.Components, emits)) {
			return
		}
		getsTracked := make([]bool, len(p.Topology.Components))
		if copy(getsTracked, p.past.getsTracked); p.Closing() {
			p.past.getsTracked = getsTracked
		}
		for c := range p.Whole().Copies() {
			if s := p.LegOf(c).Subscription; s != nil && c.Transfer != none && p.EmitOf(c).InTree {
				getsTracked[s.Bolt.Number] = true
			}
		}
		for e := range p.Emits() {
			if route := p.RouteOf(e); isUnanchored(route) && getsTracked[route.Component.Number] {
				p.report(present, func() Finding { return found(spans(e.Span), "%s emitted without an anchor", p.At(e.Span)) })
			}
		}
	},
}

func (past *Past) hasTracked(c *evidence.Component) bool {
	return int(c.Number) < len(past.getsTracked) && past.getsTracked[c.Number]
}

func isUnanchored(route *graph.Route) bool { return route.Anchors == 0 && route.Component.IsBolt() }
