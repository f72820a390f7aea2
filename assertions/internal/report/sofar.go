package report

import (
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/report/explain"
)

// SoFar says how far a run that goes on is proved, and how it is doing.
type SoFar struct {
	// ProvedUntil is the time up to which every span is here with all its causes. It is zero until there is one.
	ProvedUntil time.Time `json:"proved_until,omitzero"`
	// Slowest names the process whose spans are furthest behind.
	Slowest string `json:"slowest,omitempty"`
	// Components are in the topology's order.
	Components []Pace `json:"components"`
}

// Pace is what one component has done.
type Pace struct {
	Component string `json:"component"`
	Spout     bool   `json:"spout"`
	// Done and Failed count a spout's roots by their outcomes, and a bolt's acks and fails. A consumer's Done is its finished records.
	Done   int `json:"done"`
	Failed int `json:"failed"`
	// Pending counts the roots without an outcome, the copies without an answer, or the records that are not finished.
	Pending int `json:"pending"`
	// P99 is from emit to ack for a spout, and the time in the bolt for a bolt, over the last seconds.
	P99 time.Duration `json:"p99_ns"`
}

// recently is how far back a Pace's latency goes at most.
const recently = 3 * time.Second

func soFar(g *graph.Graph) *SoFar {
	if !g.Going {
		return nil
	}
	s := &SoFar{Components: paces(g)}
	until, slowest := g.ProvedUntil()
	if until > 0 && g.SoundUntilNow() {
		s.ProvedUntil = time.Unix(0, until).UTC()
	}
	if slowest != nil {
		s.Slowest = slowest.Name()
	}
	return s
}

func (s *SoFar) words() string {
	if s.ProvedUntil.IsZero() {
		return "nothing is shown to be broken, but not every worker has been heard from."
	}
	return "no rule is broken up to " + s.ProvedUntil.Format("15:04:05 MST") + "."
}

func paces(g *graph.Graph) []Pace {
	list := []Pace{}
	if g.Topology == nil {
		return list
	}
	for _, c := range g.Topology.Components {
		list = append(list, Pace{Component: c.ID, Spout: c.IsSpout()})
	}
	of := func(c *evidence.Component) *Pace {
		if c == nil {
			return &Pace{}
		}
		return &list[c.Number]
	}
	for shape, n := range g.Tallies() {
		switch pace := of(g.Topology.Component(shape.Task)); {
		case shape.Op == evidence.Ack, shape.Word == evidence.Acked:
			pace.Done += n
		case shape.Op == evidence.Fail, shape.Op == evidence.Settle:
			pace.Failed += n
		}
	}
	for _, p := range g.Partitions {
		if pace := of(p.Component); p.Component.IsConsumer() {
			pace.Done += int(p.Records[graph.Done] + p.Records[graph.Rejected])
			pace.Pending += int(p.Records[graph.Owed] + p.Records[graph.Open])
		}
	}
	addOpenWork(g, list)
	return list
}

func addOpenWork(g *graph.Graph, list []Pace) {
	var newest int64
	for _, p := range g.Processes {
		newest = max(newest, p.Reached)
	}
	times := make([]explain.Histogram, len(list))
	add := func(c *evidence.Component, from, to int32) {
		if took, timed := g.Between(from, to); timed && took >= 0 && g.End(to) > newest-int64(recently) {
			times[c.Number].Add(took)
		}
	}
	for e := range g.Emits() {
		switch route := g.RouteOf(e); {
		case !e.IsRoot || route.Component == nil:
		case e.Settle == none && !route.Process.Over():
			list[route.Component.Number].Pending++
		case e.Settle != none && g.Shape(e.Settle).Word == evidence.Acked:
			add(route.Component, e.Span, e.Settle)
		}
	}
	for c := range g.Copies() {
		switch bolt := g.BoltOf(c); {
		case bolt == nil:
		case c.Answer != none:
			add(bolt, c.Transfer, c.Answer)
		case c.Transfer == none && !c.Dropped && !g.LegOf(c).Route.Process.Over(),
			c.Transfer != none && !g.Shape(c.Transfer).Process.Over() && !g.DisruptedAfter(c.Transfer):
			list[bolt.Number].Pending++
		}
	}
	for n := range list {
		list[n].P99 = times[n].Percentile(99)
	}
}
