package setting

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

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

// Decode fills into as yaml.Unmarshal would, unless the value is left out.
func (v Value) Decode(into any) {
	if v.Empty() {
		return
	}
	err := v.node.Decode(into)
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		var line int
		_, _ = fmt.Sscanf(mismatch.Errors[0], "line %d:", &line) // without one, the value's own will do
		_, cause, _ := strings.Cut(mismatch.Errors[0], ": ")
		v.onLine(cmp.Or(line, v.line)).Refuse("%s", Printable(cause))
	} else if err != nil {
		v.Refuse("%s", Printable(err.Error()))
	}
}

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.is(yaml.SequenceNode) }

// Words returns a list of texts, each as it was typed. They may be empty.
func (v Value) Words() (words []string) {
	for _, item := range v.List() {
		if !item.is(yaml.ScalarNode) {
			item.refuseType("text")
			continue
		}
		words = append(words, item.node.Value)
	}
	return words
}
