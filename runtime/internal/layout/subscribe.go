package layout

import (
	"slices"
	"strings"
)

var groupings = []string{
	"shuffle", "fields", "all", "global", "none", "direct", "local_or_shuffle", "partial_key", "custom",
}

func (l *Layout) subscribe(bolt *Component) error {
	if !bolt.Spout && len(bolt.Inputs) == 0 && bolt.Tick == 0 {
		return bolt.place().in("inputs").errorf("bolt %q has no inputs, so it would never run", bolt.Name)
	}
	bolt.Inputs = slices.Clone(bolt.Inputs)
	for i := range bolt.Inputs {
		in, at := &bolt.Inputs[i], bolt.place().in("inputs").item(i)
		if in.Stream == "" {
			in.Stream = DefaultStream
		}
		if in.Grouping == "" {
			in.Grouping = "shuffle"
		}
		in.Fields = slices.Clone(in.Fields)
		stream, err := l.findStream(at, *in)
		if err != nil {
			return err
		}
		if n := len(stream.Subscriptions); n > 0 && stream.Subscriptions[n-1].To == bolt {
			return at.errorf("repeated subscription to stream %q of %q", in.Stream, in.From)
		}
		key, err := findKey(at, *in, stream)
		if err != nil {
			return err
		}
		if bolt.KeyedState && in.Grouping == "local_or_shuffle" && len(bolt.Tasks) > 1 {
			return at.in("grouping").errorf(`%q has keyed state, and under local_or_shuffle a replay could be applied by a second task; use "shuffle"`, bolt.Name)
		}
		stream.Subscriptions = append(stream.Subscriptions, Subscription{Input: *in, To: bolt, Key: key})
		if in.Grouping == "direct" {
			stream.DirectTasks = append(stream.DirectTasks, bolt.Tasks...)
		}
	}
	return nil
}

func (l *Layout) findStream(at place, in Input) (*Stream, error) {
	i, found := slices.BinarySearchFunc(l.Components, in.From, func(c *Component, name string) int { return strings.Compare(c.Name, name) })
	if !found {
		var names []string
		for _, c := range l.Components {
			names = append(names, c.Name)
		}
		return nil, at.in("from").unknown("component", in.From, names)
	}
	c := l.Components[i]
	if len(c.Outputs) == 0 {
		return nil, at.in("stream").errorf("unknown stream %q: %q declares no fields or streams", in.Stream, c.Name)
	}
	if stream := c.Output(in.Stream); stream != nil {
		return stream, nil
	}
	return nil, at.in("stream").unknown("stream", in.Stream, c.OutputNames())
}

func findKey(at place, in Input, stream *Stream) ([]int, error) {
	keyed := in.Grouping == "fields" || in.Grouping == "partial_key"
	switch {
	case !slices.Contains(groupings, in.Grouping):
		return nil, at.in("grouping").unknown("grouping", in.Grouping, groupings)
	case keyed && len(in.Fields) == 0:
		return nil, at.in("fields").errorf("grouping %q needs the fields of its key", in.Grouping)
	case !keyed && len(in.Fields) > 0:
		return nil, at.in("fields").errorf(`grouping %q takes no fields; did you mean grouping "fields"?`, in.Grouping)
	case (in.Grouping == "custom") != (in.Choose != nil):
		return nil, at.in("grouping").errorf(`grouping "custom", and no other, needs a Choose function`)
	}
	var key []int
	for i, field := range in.Fields {
		position := slices.Index(stream.Fields, field)
		if position < 0 {
			return nil, at.in("fields").item(i).unknown("field", field, stream.Fields)
		}
		if slices.Contains(key, position) {
			return nil, at.in("fields").item(i).errorf("repeated field %q", field)
		}
		key = append(key, position)
	}
	return key, nil
}

// markCycles marks the back edges of a depth-first search from the spouts.
// Without them the topology has no cycle.
func (l *Layout) markCycles() {
	onPath, visited := map[*Component]bool{}, map[*Component]bool{}
	var visit func(*Component)
	visit = func(c *Component) {
		onPath[c], visited[c] = true, true
		for _, stream := range c.Outputs {
			for i := range stream.Subscriptions {
				subscription := &stream.Subscriptions[i]
				if subscription.ClosesCycle = onPath[subscription.To]; !visited[subscription.To] {
					visit(subscription.To)
				}
			}
		}
		onPath[c] = false
	}
	for _, spouts := range []bool{true, false} {
		for _, c := range l.Components {
			if c.Spout == spouts && !visited[c] {
				visit(c)
			}
		}
	}
}
