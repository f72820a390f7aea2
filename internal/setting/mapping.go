package setting

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/stormproof/stormproof/internal/suggest"
)

// Entries returns a map's values in the file's order, followed by those that it
// merges in with "<<". It refuses a repeated key, and anything but a map.
func (v Value) Entries() (entries []Value) {
	for _, e := range v.index().entries {
		entries = append(entries, v.child(e.key, e.node, e.line))
	}
	return entries
}

// Has reports whether a map has a key. Unlike [Value.At], it never takes "0" for a position.
func (v Value) Has(key string) bool {
	_, known := v.index().positions[key]
	return known
}

// AllowOnly refuses every key of a map that is not known. kind is what the
// message calls a key.
func (v Value) AllowOnly(kind string, known ...string) {
	for _, entry := range v.Entries() {
		if !v.Failed() && !slices.Contains(known, entry.Key()) {
			v.onLine(entry.line).Refuse("%s", suggest.Unknown(kind, entry.Key(), known))
		}
	}
}

func (v Value) onLine(line int) Value {
	v.line = line
	return v
}

// index is a map's entries, with its merges done. It is made once, so that to
// look up each of n keys does not take n² steps.
type index struct {
	entries   []entry
	positions map[string]int
}

type entry struct {
	key  string
	node *yaml.Node
	line int
}

func (x *index) add(e entry) {
	x.positions[e.key], x.entries = len(x.entries), append(x.entries, e)
}

func (v Value) index() *index {
	if v.Empty() {
		return &index{}
	}
	x := v.document.indexes[v.node]
	if x == nil {
		x = &index{positions: map[string]int{}}
		v.document.indexes[v.node] = x
		(&entryCollector{owner: v, index: x, visited: map[*yaml.Node]bool{}}).collect(v)
	}
	return x
}

type entryCollector struct {
	*index
	owner   Value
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
		switch _, taken := c.positions[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			c.owner.onLine(line).Refuse("a key cannot be a list or a map")
		case key.ShortTag() == "!!merge":
			merged = append(merged, c.owner.child(key.Value, pair[1], line).List()...)
		case firstLine[key.Value] != 0:
			c.owner.onLine(line).Refuse("repeated key %q; it is also on line %d", key.Value, firstLine[key.Value])
		case !taken:
			c.add(entry{key.Value, pair[1], line})
		}
		firstLine[key.Value] = line
	}
	for _, source := range merged {
		c.collect(source)
	}
}
