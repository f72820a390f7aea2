package topofile

import (
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// checkFit refuses an expectation that names what the topology does not have.
func checkFit(at setting.Value, list *expect.List, l *layout.Layout) {
	components := make([]expect.Component, len(l.Components))
	for i, c := range l.Components {
		described := &components[i]
		described.Name, described.Spout = c.Name, c.Spout
		for _, task := range c.Tasks {
			described.Tasks = append(described.Tasks, int64(task))
		}
		for _, s := range l.Streams {
			stream := expect.Stream{From: s.From.Name, Name: s.Name, Fields: s.Fields}
			if s.From == c {
				described.Outputs = append(described.Outputs, stream)
			}
			if s.SubscriptionOf(c) != nil {
				described.Inputs = append(described.Inputs, stream)
			}
		}
	}
	for i, claim := range list.Claims() {
		if key, problem := claim.Misfit(components); problem != "" {
			at.List()[i].At(key).Refuse("%s", problem)
		}
	}
}
