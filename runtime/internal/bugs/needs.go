package bugs

import (
	"slices"

	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// need is something that a run must have for a defect to act on.
type need struct {
	what string
	met  func(l *layout.Layout, workers int) bool
}

var (
	twoWorkers = need{"at least two workers", func(_ *layout.Layout, workers int) bool { return workers != 1 }}
	aTimeout   = need{"a topology with a timeout", func(l *layout.Layout, _ int) bool { return l.Timeout > 0 }}

	aPendingLimit = need{"a topology with max_pending", func(l *layout.Layout, _ int) bool { return l.MaxPending > 0 }}

	aKeyedState = need{"a bolt with keyed state", func(l *layout.Layout, _ int) bool { return l.HasKeyedState() }}

	aReplayedSpout = need{"a spout that leaves replays to the engine", func(l *layout.Layout, _ int) bool {
		return slices.ContainsFunc(l.Components, func(c *layout.Component) bool { return c.Spout && !c.OwnReplay })
	}}

	aSubscriber = aSubscription("a bolt that subscribes to a spout", func(s *layout.Stream, _ layout.Subscription) bool {
		return s.From.Spout
	})
	aValue = aSubscription("a bolt that subscribes to a stream with fields", func(s *layout.Stream, _ layout.Subscription) bool {
		return len(s.Fields) > 0
	})
	aSubscriberOwedEveryTuple = aSubscription("a grouping other than direct or custom", func(_ *layout.Stream, sub layout.Subscription) bool {
		return owedEveryTuple(sub)
	})
	aKeyedBolt = aSubscription("a fields grouping into a bolt with at least two tasks", func(_ *layout.Stream, sub layout.Subscription) bool {
		return sharedByKey(sub)
	})
	aTreeOfTwoCopies = aSubscription("a spout whose tuples reach at least two tasks", func(s *layout.Stream, sub layout.Subscription) bool {
		toSeveral := (sub.Grouping == "all" || sub.Grouping == "custom") && len(sub.To.Tasks) > 1
		passedOn := slices.ContainsFunc(sub.To.Outputs, func(next *layout.Stream) bool { return len(next.Subscriptions) > 0 })
		return s.From.Spout && (len(s.Subscriptions) > 1 || toSeveral || passedOn)
	})
)

// aSubscription is met if any of a topology's subscriptions fits.
func aSubscription(what string, fits func(*layout.Stream, layout.Subscription) bool) need {
	return need{what, func(l *layout.Layout, _ int) bool {
		return slices.ContainsFunc(l.Streams, func(s *layout.Stream) bool {
			return slices.ContainsFunc(s.Subscriptions, func(sub layout.Subscription) bool { return fits(s, sub) })
		})
	}}
}

func owedEveryTuple(sub layout.Subscription) bool {
	return sub.Grouping != "direct" && sub.Grouping != "custom"
}

func sharedByKey(sub layout.Subscription) bool {
	return sub.Grouping == "fields" && len(sub.To.Tasks) > 1
}
