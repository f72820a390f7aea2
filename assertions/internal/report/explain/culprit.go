package explain

import (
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
	dropped     Cause = "dropped"
	held        Cause = "held"
	crashed     Cause = "crashed"
	interrupted Cause = "interrupted"
	undelivered Cause = "undelivered"
	queued      Cause = "queued"
	slow        Cause = "slow"
	uncounted   Cause = "uncounted"
	early       Cause = "early"
	unknown     Cause = "unknown"
)

// inquiry finds the copies that stopped trees, for one outcome at a time.
type inquiry struct {
	Clocks
	drops map[*graph.Copy]int32
	worst graph.Worst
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

// furtherFromAck puts a copy without an answer before a failed one, and that before the slowest.
func (q *inquiry) furtherFromAck(a, b *graph.Copy) bool {
	switch {
	case (a.Answer == none) != (b.Answer == none):
		return a.Answer == none
	case q.wasFailed(a) != q.wasFailed(b):
		return q.wasFailed(a)
	}
	return q.spent(a) > q.spent(b)
}

func (q *inquiry) spent(c *graph.Copy) time.Duration {
	waited, _ := q.queued(c)
	worked, _ := q.inBolt(c)
	return waited + worked
}

// whyFailed and whyTimedOut return no copy if the cause lies with none.
func (q *inquiry) whyFailed(root *graph.Emit) (Cause, *graph.Copy) {
	if !root.HasFailure {
		return unknown, nil
	}
	c := q.worst.Below(root)
	if q.failure(c) == c.Answer {
		return failed, c
	}
	return dropped, c
}

func (q *inquiry) whyTimedOut(root *graph.Emit) (Cause, *graph.Copy) {
	age, timed := q.took(root.Span, root.Settle)
	if timed && q.Topology != nil && (q.Topology.Timeout() == 0 || age < q.Topology.Timeout()-clockSlack) {
		return early, nil
	}
	switch c := q.worst.Below(root); {
	case c == nil:
		return unknown, nil
	case q.wasFailed(c):
		return failed, c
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
	case host.State == evidence.Incomplete:
		return unknown
	case host.State == evidence.Lost:
		return crashed
	case host.Ended == evidence.Left || q.DisruptedAfter(c.Transfer):
		return interrupted
	}
	return held
}

// whyLate is for a tree that was fully acked.
func (q *inquiry) whyLate(root *graph.Emit, slowest *graph.Copy, age time.Duration) (Cause, *graph.Copy) {
	_, inTime := slices.BinarySearch(q.ackedInTime, root.Span)
	waited, waitKnown := q.queued(slowest)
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
