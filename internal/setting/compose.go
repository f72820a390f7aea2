package setting

import "go.yaml.in/yaml/v3"

// These methods compose a new tree from a document's values. Every piece keeps
// the file, line and keys of its origin, so a mistake in it names what was typed.

// NewText returns text that stands in v's place.
func (v Value) NewText(text string) Value {
	v.node = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	return v
}

// NewList returns a list of items that stands in v's place.
func (v Value) NewList(items ...Value) Value {
	v.node = &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		v.node.Content = append(v.node.Content, item.moved())
	}
	return v
}

// NewMap returns an empty map that stands in v's place.
func (v Value) NewMap() Value {
	v.node = &yaml.Node{Kind: yaml.MappingNode}
	return v
}

// Set adds or replaces an entry of a map from [Value.NewMap], unless value is left out.
func (v Value) Set(key string, value Value) {
	if !value.Given() {
		return
	}
	x, node := v.index(), value.moved()
	if i, known := x.positions[key]; known {
		x.entries[i].node, v.node.Content[2*i+1] = node, node
		return
	}
	value.checkKey(key, len(x.entries))
	x.add(entry{key: key, node: node})
	v.node.Content = append(v.node.Content, v.NewText(key).node, node)
}

// moved returns a node that stands for v alone, since aliases share theirs.
func (v Value) moved() *yaml.Node {
	node := new(*v.node)
	v.document.origins[node] = v
	return node
}
