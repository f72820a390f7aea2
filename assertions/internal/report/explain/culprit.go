package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

// Cause is why a tree failed or timed out.
type Cause string

// The causes. Setback.Meaning words them.
const (
	failed      Cause = "failed"
	restarted   Cause = "restarted"
	dropped     Cause = "dropped"
	held        Cause = "held"
	crashed     Cause = "crashed"
	interrupted Cause = "interrupted"
	undelivered Cause = "undelivered"
	queued      Cause = "queued"
	slow        Cause = "slow"
	uncounted   Cause = "uncounted"
	blocked     Cause = "blocked"
	early       Cause = "early"
	unknown     Cause = "unknown"
)

// inquiry finds the copies that stopped trees, for one outcome at a time.
type inquiry struct {
	Clocks
	drops map[*graph.Copy]int32
	worst graph.Worst
	// waitedFor gives, for a copy at a join, the transfer of the other half that it waited for.
	waitedFor map[*graph.Copy]int32
	// ackedInTime lists, in order, the roots that timed out after their last ack.
	ackedInTime []int32
}

func newInquiry(c Clocks) *inquiry {
	q := &inquiry{Clocks: c, drops: map[*graph.Copy]int32{}}
	for i := range c.Each(evidence.Drop) {
		if _, seen := q.drops[c.CopyAt(i)]; !seen {
			q.drops[c.CopyAt(i)] = i
		}
	}
	return q
}

// prepare returns the function that explains a root with this outcome, until the next call.
func (q *inquiry) prepare(outcome evidence.Word) func(*graph.Emit) (Cause, *graph.Copy) {
	if outcome == evidence.Failed {
		q.worst.Search(q.Graph, func(a, b *graph.Copy) bool { return q.sooner(q.failure(a), q.failure(b)) })
		return q.whyFailed
	}
	q.worst.Search(q.Graph, func(a, b *graph.Copy) bool { return q.sooner(b.Answer, a.Answer) })
	for root := range q.settled(outcome) {
		if last := q.worst.Below(root); last != nil && !q.skewed && q.sooner(last.Answer, root.Settle) {
			q.ackedInTime = append(q.ackedInTime, root.Span)
		}
	}
	q.waitedFor = q.findWaits()
	q.worst.Search(q.Graph, q.furtherFromAck)
	return q.whyTimedOut
}

// sooner takes none for never.
func (q *inquiry) sooner(a, b int32) bool {
	return a != none && (b == none || q.End(a) < q.End(b))
}

func (q *inquiry) drop(c *graph.Copy) int32 {
	if !c.Dropped {
		return none
	}
	return q.drops[c]
}

func (q *inquiry) wasFailed(c *graph.Copy) bool {
	return c.Answer != none && q.Op(c.Answer) == evidence.Fail
}

// failure returns a copy's fail or drop, whichever was first, or none.
func (q *inquiry) failure(c *graph.Copy) int32 {
	if q.wasFailed(c) && !q.sooner(q.drop(c), c.Answer) {
		return c.Answer
	}
	return q.drop(c)
}

func (q *inquiry) furtherFromAck(a, b *graph.Copy) bool {
	return cmp.Or(q.guilt(a)-q.guilt(b), cmp.Compare(q.spent(a), q.spent(b))) > 0
}

// guilt ranks the copies of a tree that timed out. One that a join still holds
// comes after all that could have kept its other half away.
func (q *inquiry) guilt(c *graph.Copy) int {
	switch {
	case c.Answer == none && (c.Transfer == none || !q.isAtJoin(c) || q.ForgetsAfter(c.Transfer)):
		return 4
	case q.wasFailed(c):
		return 3
	case c.Answer == none:
		return 1
	case q.Topology != nil && q.spent(c) >= q.Limits(c.Answer).Timeout():
		return 2
	}
	return 0
}

// spent leaves out a join's wait for its other half.
func (q *inquiry) spent(c *graph.Copy) time.Duration {
	if other, waited := q.waitedFor[c]; waited {
		worked, _ := q.took(other, c.Answer)
		return worked
	}
	waited, _ := q.Queued(c)
	worked, _ := q.inBolt(c)
	return waited + worked
}

func (q *inquiry) whoFailed(c *graph.Copy) Cause {
	if q.Shape(c.Answer).Word == evidence.Restarted {
		return restarted
	}
	return failed
}

// whyFailed and whyTimedOut return no copy if the cause lies with none.
func (q *inquiry) whyFailed(root *graph.Emit) (Cause, *graph.Copy) {
	if !root.HasFailure {
		return unknown, nil
	}
	c := q.worst.Below(root)
	if q.failure(c) == c.Answer {
		return q.whoFailed(c), c
	}
	return dropped, c
}

func (q *inquiry) whyTimedOut(root *graph.Emit) (Cause, *graph.Copy) {
	age, timed := q.took(root.Span, root.Settle)
	if limits := q.Limits(root.Span); timed && limits != nil && (limits.Timeout() == 0 || age < limits.Timeout()-clockSlack) {
		if q.Lacking(evidence.LacksTimers) && limits.Timeout() > 0 {
			return blocked, nil
		}
		return early, nil
	}
	switch c := q.worst.Below(root); {
	case c == nil:
		return unknown, nil
	case q.wasFailed(c):
		return q.whoFailed(c), c
	case c.Answer == none:
		return q.whyUnanswered(c), c
	case !q.Complete(): // a part of the tree may be absent
		return unknown, nil
	default:
		return q.whyLate(root, c, age)
	}
}

func (q *inquiry) whyUnanswered(c *graph.Copy) Cause {
	if c.Transfer == none {
		if c.Dropped {
			return dropped
		} else if q.Complete() {
			return undelivered
		}
		return unknown
	}
	switch host := q.Shape(c.Transfer).Process; {
	case host.State == evidence.Incomplete && !q.Closing() && (!q.Going || !q.DisruptedAfter(c.Transfer)):
		return unknown
	case host.State == evidence.Lost:
		return crashed
	case host.Ended == evidence.Left || q.DisruptedAfter(c.Transfer):
		return interrupted
	}
	return held
}

// whyLate is for a tree whose worst copy was acked.
func (q *inquiry) whyLate(root *graph.Emit, slowest *graph.Copy, age time.Duration) (Cause, *graph.Copy) {
	_, inTime := slices.BinarySearch(q.ackedInTime, root.Span)
	waited, waitKnown := q.Queued(slowest)
	worked, _ := q.inBolt(slowest)
	switch {
	case age == 0:
		return unknown, nil
	case inTime:
		return uncounted, nil
	case waitKnown && waited > worked:
		return queued, slowest
	case waitKnown || worked > age/2:
		return slow, slowest
	}
	return unknown, nil
}
