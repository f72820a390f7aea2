package topofile

import (
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// AddExpectations adds those of another file, which must fit the topology.
func (f *File) AddExpectations(path string, source []byte) error {
	more, err := expect.Parse(path, source)
	if err != nil {
		return err
	}
	checkFit(more, (*engine.Plan)(f.Plan).Layout())
	f.Expect = expect.Join(f.Expect, more)
	return more.At.Err()
}

// checkFit refuses an expectation that names what the topology does not have.
func checkFit(list *expect.List, l *layout.Layout) {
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
			list.At.List()[i].At(key).Refuse("%s", problem)
		}
	}
}
