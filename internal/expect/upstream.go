package expect

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/internal/suggest"
)

// Upstream returns the names of a bolt and of the components from which streams lead to it.
func Upstream(topology []Component, bolt string) map[string]bool {
	inputs := map[string][]Stream{}
	for _, component := range topology {
		inputs[component.Name] = component.Inputs
	}
	upstream := map[string]bool{bolt: true}
	for queue := []string{bolt}; len(queue) > 0; queue = queue[1:] {
		for _, input := range inputs[queue[0]] {
			if !upstream[input.From] {
				upstream[input.From], queue = true, append(queue, input.From)
			}
		}
	}
	return upstream
}

// unreachable says why no message that the claim selects could ever get to its bolt.
func (c Claim) unreachable(topology []Component) (problem string) {
	var bolts []string
	for _, component := range topology {
		if !component.Spout {
			bolts = append(bolts, component.Name)
		} else if component.Name == c.Reaches {
			return fmt.Sprintf("%q is a spout, and a message can only reach a bolt", c.Reaches)
		}
	}
	if !slices.Contains(bolts, c.Reaches) {
		return suggest.Unknown("bolt", c.Reaches, bolts)
	}
	upstream := Upstream(topology, c.Reaches)
	if !slices.ContainsFunc(topology, func(spout Component) bool { return c.Covers(spout) && upstream[spout.Name] }) {
		return fmt.Sprintf("no stream leads to %q from a spout that is selected", c.Reaches)
	}
	return ""
}
