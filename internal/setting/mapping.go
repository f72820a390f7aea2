package setting

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/stormproof/stormproof/internal/suggest"
)

// Entries returns a map's values in the file's order, followed by those that it
// merges in with "<<". It refuses a repeated key, and anything but a map.
func (v Value) Entries() []Value {
	c := entryCollector{owner: v, taken: map[string]bool{}, visited: map[*yaml.Node]bool{}}
	c.collect(v)
	return c.entries
}

// AllowOnly refuses every key of a map that is not known. kind is what the
// message calls a key.
func (v Value) AllowOnly(kind string, known ...string) {
	for _, entry := range v.Entries() {
		if !slices.Contains(known, entry.Key()) {
			v.onLine(entry.line).Refuse("%s", suggest.Unknown(kind, entry.Key(), known))
		}
	}
}

func (v Value) onLine(line int) Value {
	v.line = line
	return v
}

type entryCollector struct {
	owner   Value
	entries []Value
	taken   map[string]bool
	visited map[*yaml.Node]bool // a map can merge itself
}

func (c *entryCollector) collect(mapping Value) {
	if mapping.Empty() || c.visited[mapping.node] {
		return
	}
	if !mapping.is(yaml.MappingNode) {
		mapping.refuseType(`a map of "key: value"`)
		return
	}
	c.visited[mapping.node] = true
	var merged []Value
	firstLine := map[string]int{}
	for pair := range slices.Chunk(mapping.node.Content, 2) {
		key, line := resolve(pair[0]), pair[0].Line
		entry := c.owner.child(key.Value, pair[1], line)
		switch {
		case key.Kind != yaml.ScalarNode:
			c.owner.onLine(line).Refuse("a key cannot be a list or a map")
		case key.ShortTag() == "!!merge":
			merged = append(merged, entry.List()...)
		case firstLine[key.Value] != 0:
			c.owner.onLine(line).Refuse("repeated key %q; it is also on line %d", key.Value, firstLine[key.Value])
		case !c.taken[key.Value]:
			c.entries, c.taken[key.Value] = append(c.entries, entry), true
		}
		firstLine[key.Value] = line
	}
	for _, source := range merged {
		c.collect(source)
	}
}
