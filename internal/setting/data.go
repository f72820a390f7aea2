package setting

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"
)

// IsMap reports whether the value is a map.
func (v Value) IsMap() bool { return v.is(yaml.MappingNode) }

// JSON returns any value as JSON, with the types that YAML gives it. A date stays text.
func (v Value) JSON() []byte {
	var decoded any
	var err error
	if v.node != nil {
		keepDatesAsText(v.node)
		err = v.node.Decode(&decoded)
	}
	text, marshalErr := json.Marshal(decoded)
	if err != nil || marshalErr != nil {
		v.Refuse("expected a value that JSON can hold")
	}
	return text
}

func keepDatesAsText(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepDatesAsText(child)
	}
}
