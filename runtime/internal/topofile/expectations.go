package topofile

import (
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// AddExpectations adds those of another file, which must fit the topology.
func (f *File) AddExpectations(path string, source []byte) error {
	more, err := expect.Parse(path, source)
	if err != nil {
		return err
	}
	checkFit(more, (*core.Plan)(f.Plan).Layout())
	f.Expect = expect.Join(f.Expect, more)
	return more.At.Err()
}

// checkFit refuses an expectation that names what the topology does not have.
func checkFit(list *expect.List, l *layout.Layout) {
	components := make([]expect.Component, len(l.Components))
	described := map[*layout.Component]*expect.Component{}
	for i, c := range l.Components {
		components[i].Name, components[i].Spout, described[c] = c.Name, c.Spout, &components[i]
		for _, task := range c.Tasks {
			components[i].Tasks = append(components[i].Tasks, int64(task))
		}
	}
	for _, s := range l.Streams {
		stream := expect.Stream{From: s.From.Name, Name: s.Name, Fields: s.Fields}
		described[s.From].Outputs = append(described[s.From].Outputs, stream)
		for _, subscription := range s.Subscriptions {
			described[subscription.To].Inputs = append(described[subscription.To].Inputs, stream)
		}
	}
	for i, claim := range list.Claims() {
		if key, problem := claim.Misfit(components); problem != "" {
			list.At.List()[i].At(key).Refuse("%s", problem)
			return
		}
	}
}
