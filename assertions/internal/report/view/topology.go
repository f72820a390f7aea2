package view

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

// topology is what the page draws as boxes and arrows.
type topology struct {
	Components []component `json:"components"`
	Edges      []edge      `json:"edges"`
	TimeoutMS  float64     `json:"timeout_ms"`
	MaxPending float64     `json:"max_pending"`
}

type component struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	Tasks int    `json:"tasks"`
}

// edge is a subscription, with what became of the copies sent along it.
type edge struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Stream   string `json:"stream"`
	Grouping string `json:"grouping"`
	Copies   int    `json:"copies"`
	Local    int    `json:"local"`
	TCP      int    `json:"tcp"`
	Dropped  int    `json:"dropped"`
	Failed   int    `json:"failed"`
}

// newTopology returns nil if no start span gives the topology.
func newTopology(g *graph.Graph, past *Past) *topology {
	if g.Topology == nil {
		return nil
	}
	t := &topology{Components: []component{}, Edges: []edge{}, TimeoutMS: g.Topology.TimeoutMS, MaxPending: g.Topology.MaxPending}
	for _, c := range g.Topology.Components {
		t.Components = append(t.Components, component{c.ID, c.Kind, len(c.Tasks)})
		// This is the order of Subscription.Number.
		for _, input := range c.Inputs {
			t.Edges = append(t.Edges, edge{From: input.From, To: c.ID, Stream: input.Stream, Grouping: input.Grouping})
		}
	}
	copy(t.Edges, past.edges)
	for c := range g.Copies() {
		if subscription := g.LegOf(c).Subscription; subscription != nil {
			t.Edges[subscription.Number].count(g, c)
		}
	}
	return t
}

func (e *edge) count(g *graph.Graph, c *graph.Copy) {
	e.Copies++
	if c.Dropped {
		e.Dropped++
	}
	if c.Answer != none && g.Op(c.Answer) == evidence.Fail {
		e.Failed++
	}
	switch {
	case c.Transfer == none:
	case g.Shape(c.Transfer).Word == evidence.Local:
		e.Local++
	default:
		e.TCP++
	}
}
