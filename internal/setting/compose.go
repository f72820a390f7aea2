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
	for i := 0; i < len(v.node.Content); i += 2 {
		if v.node.Content[i].Value == key {
			v.node.Content[i+1] = value.moved()
			return
		}
	}
	v.node.Content = append(v.node.Content, v.NewText(key).node, value.moved())
}

// moved returns a node that stands for v alone, since aliases share theirs.
func (v Value) moved() *yaml.Node {
	node := new(*v.node)
	v.document.origins[node] = v
	return node
}
