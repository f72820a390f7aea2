package expect

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stormproof/stormproof/internal/suggest"
)

// Component is as much of a topology's component as a claim can name.
type Component struct {
	Name    string
	Spout   bool
	Tasks   []int64
	Outputs []Stream
	Inputs  []Stream
}

// Stream is a component's output or input.
type Stream struct {
	From, Name string
	Fields     []string
}

// Covers reports whether the claim can be about any of a component's tasks.
func (c Claim) Covers(component Component) bool {
	scope := ScopeOf(c.Thing)
	return (c.Component == "" || c.Component == component.Name) && (c.Task == 0 || slices.Contains(component.Tasks, c.Task)) &&
		(scope != OfSpoutEmit || component.Spout) && (scope != OfCopy && scope != OfBolt || !component.Spout)
}

// Misfit says why a claim selects nothing that the topology could ever do, and
// under which key. A bound of "at most" on it would pass without meaning anything.
func (c Claim) Misfit(topology []Component) (key, problem string) {
	if _, key, problem = c.fit(topology); problem == "" && c.Kind == Every {
		return "reaches", c.unreachable(topology)
	}
	return key, problem
}

// Streams returns those whose tuples the claim can be about.
func (c Claim) Streams(topology []Component) []Stream {
	streams, _, _ := c.fit(topology)
	return streams
}

func (c Claim) fit(topology []Component) (streams []Stream, key, problem string) {
	var names []string
	covered := false
	for _, component := range topology {
		if names = append(names, component.Name); !c.Covers(component) {
			continue
		}
		if covered = true; ScopeOf(c.Thing) == OfCopy {
			streams = append(streams, component.Inputs...)
		} else {
			streams = append(streams, component.Outputs...)
		}
	}
	switch {
	case c.Component != "" && !slices.Contains(names, c.Component):
		return nil, "component", suggest.Unknown("component", c.Component, names)
	case !covered && c.Task != 0:
		return nil, "task", fmt.Sprintf("no task %d that is selected can have %s", c.Task, c.Thing)
	case !covered && c.Component != "":
		return nil, "component", fmt.Sprintf("%q is the wrong kind of component to have %s", c.Component, c.Thing)
	}
	if streams, problem = narrow(streams, "sender", c.From, func(s Stream) []string { return []string{s.From} }); problem != "" {
		return nil, "from", problem
	}
	if streams, problem = narrow(streams, "stream", c.Stream, func(s Stream) []string { return []string{s.Name} }); problem != "" {
		return nil, "stream", problem
	}
	fields := func(s Stream) []string { return s.Fields }
	for _, match := range c.Where {
		if streams, problem = narrow(streams, "field", match.Field, fields); problem != "" {
			return nil, "where", problem
		}
	}
	streams, problem = narrow(streams, "field", c.Field, fields)
	return streams, "field", problem
}

// narrow keeps the streams that have a name, or all if it is empty.
func narrow(streams []Stream, what, name string, namesOf func(Stream) []string) (kept []Stream, problem string) {
	if name == "" {
		return streams, ""
	}
	known := map[string]bool{}
	for _, stream := range streams {
		if slices.Contains(namesOf(stream), name) {
			kept = append(kept, stream)
		}
		for _, other := range namesOf(stream) {
			known[other] = true
		}
	}
	if kept == nil {
		return nil, suggest.Unknown(what, name, slices.Sorted(maps.Keys(known)))
	}
	return kept, ""
}
