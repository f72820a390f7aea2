package layout

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// markWaysToState finds the components, streams and subscriptions by which tuples can reach keyed state.
func (l *Layout) markWaysToState() {
	for _, bolt := range l.Components {
		if bolt.KeyedState {
			l.walkUpstream(bolt, func(stream *Stream, sub *Subscription) {
				stream.FeedsState, stream.From.FeedsState = true, true
				sub.branch = xxhash.Sum64String(describe(stream, sub))>>1 + 1
			})
		}
	}
}

func describe(stream *Stream, sub *Subscription) string {
	text := fmt.Sprintf("%q takes stream %q of %q by %s", sub.To.Name, stream.Name, stream.From.Name, sub.Grouping)
	if len(sub.Fields) > 0 {
		text += fmt.Sprintf(" %q", sub.Fields)
	}
	if sub.spreads() {
		text += fmt.Sprintf(" with parallelism %d", len(sub.To.Tasks))
	}
	return text
}

// spreads reports whether one emit may give the bolt several copies.
func (s *Subscription) spreads() bool { return s.Grouping == "all" || s.Grouping == "custom" }

// BranchTo stands for the copy to a task in a tuple's lineage. It is 0 unless that can reach keyed state.
func (s *Subscription) BranchTo(task int) uint64 {
	if s.branch != 0 && s.spreads() {
		return s.branch + uint64(task-s.To.Tasks[0])
	}
	return s.branch
}

// Feed describes each subscription by which tuples can reach a bolt.
func (l *Layout) Feed(bolt *Component) (feed []string) {
	l.walkUpstream(bolt, func(stream *Stream, sub *Subscription) { feed = append(feed, describe(stream, sub)) })
	slices.Sort(feed)
	return feed
}

func (l *Layout) walkUpstream(bolt *Component, visit func(*Stream, *Subscription)) {
	seen := map[*Component]bool{bolt: true}
	for queue := []*Component{bolt}; len(queue) > 0; queue = queue[1:] {
		for _, in := range queue[0].Inputs {
			stream, _ := l.findStream(nil, in) // subscribe has found it
			if visit(stream, stream.SubscriptionOf(queue[0])); !seen[stream.From] {
				seen[stream.From], queue = true, append(queue, stream.From)
			}
		}
	}
}

// HasKeyedState reports whether any bolt has.
func (l *Layout) HasKeyedState() bool {
	return slices.ContainsFunc(l.Components, func(c *Component) bool { return c.KeyedState })
}
