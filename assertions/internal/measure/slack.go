package measure

import (
	"math"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/plain"
)

// slack is how many fewer or more of a thing there may have been than complete evidence shows, and why.
type slack struct {
	fewer, more int
	why         string
}

const unbounded = math.MaxInt32

func (j *judge) slack() slack {
	switch thing := j.claim.Thing; {
	case thing == expect.Drops && j.Lacking(evidence.LacksDrops):
		return slack{0, unbounded, "this engine does not record drops"}
	case thing == expect.Drops && j.claim.Transport != "" && j.Lacking(evidence.LacksRouting):
		return slack{unbounded, unbounded, "this engine does not record where a dropped copy was bound"}
	case thing == expect.Faults && j.Lacking(evidence.LacksRouting):
		return slack{0, unbounded, "this engine does not record injected faults"}
	case expect.ScopeOf(thing) == expect.OfWorker && j.NamesNobody():
		return slack{0, unbounded, "this engine's workers do not name each other, so there may have been others"}
	case j.countsFate() && !j.seesRecords():
		return j.recordSlack()
	case thing == expect.GivenUp:
		return j.giveUpSlack()
	case thing == expect.Messages, thing == expect.Replays:
		return j.replaySlack()
	case thing == expect.Repeats:
		return j.repeatSlack()
	}
	return slack{}
}

// giveUpSlack counts what a spout may have given up without a word, and the guesses of version 1.
func (j *judge) giveUpSlack() (s slack) {
	for m := range j.Messages() {
		route := j.RouteOf(j.EmitAt(m.LastRoot))
		switch silent := route.Component != nil && route.Component.OwnReplay || j.Lacking(evidence.LacksRouting); {
		case m.Done || !j.selects(j.eventAt(m.LastRoot)):
		case m.GivenUp && j.FateOf(m) == graph.Open:
			s.fewer++
		case !m.GivenUp && silent:
			s.more++
		}
	}
	s.why = "the spout replays for itself, and the spans do not show whether it gave up " + plain.Count(s.fewer+s.more, "unfinished message")
	return s
}

func (j *judge) replaySlack() slack {
	n := 0
	for _, pair := range j.PerhapsReplayed() {
		if j.selects(j.eventAt(pair.Earlier)) || j.selects(j.eventAt(pair.Later)) {
			n++
		}
	}
	why := "without unique ids, " + plain.Count(n, "root") + " may or may not be replays"
	if j.claim.Thing == expect.Messages {
		return slack{n, 0, why}
	}
	return slack{0, n, why}
}

func (j *judge) repeatSlack() (s slack) {
	covers := func(bolt *evidence.Component) bool { return j.claim.Covers(j.topology[bolt.Number]) }
	for c := range j.Loose() {
		if to := j.LegOf(c).Subscription; to != nil && c.Transfer != graph.None && covers(to.Bolt) {
			return slack{0, unbounded, to.Bolt.ID + " got untracked or unanchored tuples, which belong to no message"}
		}
	}
	for number, repeats := range j.Repeats() {
		if covers(j.Topology.Components[number]) {
			s.more += repeats.Perhaps
		}
	}
	s.why = "without unique ids, " + plain.Number(s.more) + " more may or may not be repeats"
	return s
}

// decides reports whether counts from least to greatest meet the claim, or miss it, whatever the slack hides.
func (s slack) decides(c expect.Claim, least, greatest int) bool {
	holds := true
	for _, bound := range []struct {
		limit     *int
		low, high int
		isFloor   bool
	}{
		{c.AtLeast, max(0, least-s.fewer), least + s.more, true},
		{c.AtMost, greatest - s.fewer, greatest + s.more, false},
		{c.Spread, greatest - least - s.fewer - s.more, greatest - least + s.fewer + s.more, false},
	} {
		switch {
		case bound.limit == nil:
		case bound.isFloor && bound.high < *bound.limit, !bound.isFloor && bound.low > *bound.limit:
			return true
		default:
			holds = holds && (bound.isFloor && bound.low >= *bound.limit || !bound.isFloor && bound.high <= *bound.limit)
		}
	}
	return holds
}
