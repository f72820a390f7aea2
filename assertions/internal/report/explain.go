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

func (t narrator) setbacks() []Setback {
	list := []Setback{}
	for _, s := range t.clocks.Setbacks() {
		list = append(list, Setback{
			Outcome: string(s.Outcome), Cause: string(s.Cause), Component: s.Component, Count: s.Count, Meaning: s.Meaning(),
			Queued: latency(&s.Queued), InBolt: latency(&s.InBolt), Findings: t.findings(s.Examples(t.Graph), false),
		})
	}
	return list
}

var hintsByDoubt = []struct {
	doubt string
	hint  explain.Hint
}{
	{rules.DoubtClocks, explain.ClocksDiffer}, {rules.DoubtTime, explain.TimesAdjusted}, {rules.DoubtCrash, explain.DiedWithCrash},
	{rules.DoubtFolder, explain.FolderNotShared}, {rules.DoubtStore, explain.StoreInDoubt}, {rules.DoubtUnmatched, explain.ReplayUnmatched},
	{rules.DoubtAlike, explain.IDsNotUnique}, {rules.DoubtLoose, explain.LooseResent}, {rules.DoubtOwnState, explain.OwnStateUnseen},
	{rules.DoubtInherited, explain.PartlyInherited}, {rules.DoubtKeys, explain.KeysForgotten},
}

// Hints guesses at the causes of what is missing, and of the doubts that the checks had.
func Hints(g *graph.Graph, doubts []string) []Hint {
	guesses := explain.Hints(g)
	if g.Aborted() && g.Complete() {
		guesses = nil // the abort explains a run in which nothing happened
	}
	if slices.Contains(doubts, rules.DoubtOpen) {
		guesses = append(explain.WhyOpen(g), guesses...)
	}
	if slices.Contains(doubts, rules.DoubtUnread) && g.Complete() {
		guesses = append(guesses, explain.OffsetsUnread)
	}
	for _, known := range hintsByDoubt {
		if slices.Contains(doubts, known.doubt) {
			guesses = append(guesses, known.hint)
		}
	}
	list := []Hint{}
	for _, guess := range guesses {
		list = append(list, Hint(guess))
	}
	return list
}
