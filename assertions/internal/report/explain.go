package report

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/report/explain"
	"github.com/stormproof/stormproof/assertions/internal/rules"
)

func latency(h *explain.Histogram) Latency {
	return Latency{Count: h.Count, P50: h.Percentile(50), P99: h.Percentile(99), Max: h.Max}
}

func spouts(clocks explain.Clocks) []Spout {
	list := []Spout{}
	for _, s := range clocks.Spouts() {
		list = append(list, Spout{Component: s.Component, Messages: s.Messages, Replays: s.Replays, Duplicates: s.Duplicates, ToAck: latency(&s.ToAck)})
	}
	return list
}

func setbacks(clocks explain.Clocks, jaegerUI string) []Setback {
	list := []Setback{}
	for _, s := range clocks.Setbacks() {
		list = append(list, Setback{
			Outcome: string(s.Outcome), Cause: string(s.Cause), Component: s.Component, Count: s.Count, Meaning: s.Meaning(),
			Queued: latency(&s.Queued), InBolt: latency(&s.InBolt), Findings: Findings(clocks.Graph, s.Examples, false, jaegerUI),
		})
	}
	return list
}

// Hints guesses at the causes of what is missing, and of the doubts that the checks had.
func Hints(g *graph.Graph, doubts []string) []Hint {
	guesses := explain.Hints(g)
	if slices.Contains(doubts, rules.DoubtTime) {
		guesses = append(guesses, explain.TimesAdjusted)
	}
	if slices.Contains(doubts, rules.DoubtCrash) {
		guesses = append(guesses, explain.DiedWithCrash)
	}
	list := []Hint{}
	for _, guess := range guesses {
		list = append(list, Hint(guess))
	}
	return list
}
