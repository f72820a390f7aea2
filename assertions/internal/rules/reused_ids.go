package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var reusedIDs = Rule{
	ID: "reused-ids", Unit: "spout",
	Text:    "promised unique ids and gave one id to two messages, so its messages are told apart by their values",
	Meaning: "A spout that is durable or declares unique_ids gave one id to two different messages.",
	Matters: "The ack of one would hide the loss of the other, so the promise is not believed.",
	Causes:  "An id that is a key of the data; a counter in each task; one id on several streams.",
	Fault:   "The spout's.",
	atEnd:   true,
	check: func(p *pass) {
		for _, reuse := range slices.SortedFunc(maps.Values(p.Reuses), func(a, b graph.Reuse) int { return cmp.Compare(a.Second, b.Second) }) {
			p.report(dagger, func() Finding {
				return found(spans(reuse.Second, reuse.First), "%s gave the id to other values, or another stream, than %s had, and not as a replay", p.At(reuse.Second), p.At(reuse.First))
			})
		}
	},
}
