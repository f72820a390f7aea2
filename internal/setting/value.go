package setting

import (
	"fmt"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/stormproof/stormproof/internal/printable"
)

// Value is a place in a document. The file may have left it out.
type Value struct {
	document *Document
	file     string
	path     []string   // for messages
	key      string     // ends the path, unless the value was moved
	node     *yaml.Node // nil if left out; never an alias
	line     int        // of the nearest thing that is in the file
}

// Given reports whether the file has this value.
func (v Value) Given() bool { return v.node != nil }

// Canonical returns text that is the same however the value was laid out.
func (v Value) Canonical() string {
	var decoded any
	if v.Empty() || v.node.Decode(&decoded) != nil {
		return ""
	}
	return fmt.Sprint(decoded) // which sorts maps
}

// Empty reports whether the value is left out or has nothing after its colon.
func (v Value) Empty() bool { return v.node == nil || isNull(v.node) }

// File returns the path of the file that has this value.
func (v Value) File() string { return v.file }

// Key returns the last key on the way to this value.
func (v Value) Key() string { return v.key }

// Refuse records a mistake in this value, unless an earlier one is known.
func (v Value) Refuse(format string, args ...any) {
	if d := v.document; d.err == nil {
		d.err = mistake(v.file, v.line, v.path, fmt.Sprintf(format, args...))
	}
}

// Remark words something about this value that is no mistake.
func (v Value) Remark(format string, args ...any) string {
	return mistake(v.file, v.line, v.path, fmt.Sprintf(format, args...)).Error()
}

// Err returns the first mistake in the document, or nil.
func (v Value) Err() error { return v.document.err }

// Failed reports whether any mistake in the document is known.
func (v Value) Failed() bool { return v.document.err != nil }

// At follows keys and list positions, as far as the file has them.
func (v Value) At(path ...string) Value {
	for _, key := range path {
		v = v.at(key)
	}
	return v
}

func (v Value) at(key string) Value {
	if v.IsMap() {
		x := v.index()
		if i, known := x.positions[key]; known {
			return v.child(key, x.entries[i].node, x.entries[i].line)
		}
	}
	if i, err := strconv.Atoi(key); err == nil && v.IsList() && 0 <= i && i < len(v.node.Content) {
		return v.child(key, v.node.Content[i], v.node.Content[i].Line)
	} else if key == "0" && !v.Empty() && !v.IsList() {
		return v.List()[0]
	}
	return v.child(key, nil, v.line)
}

// List returns a list's items. Any other value is a list of one.
func (v Value) List() []Value {
	if v.Empty() {
		return nil
	}
	if !v.is(yaml.SequenceNode) {
		return []Value{v.child("0", v.node, v.line)}
	}
	items := make([]Value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child(strconv.Itoa(i), node, node.Line)
	}
	return items
}

func (v Value) child(key string, node *yaml.Node, line int) Value {
	if origin, moved := v.document.origins[node]; moved {
		origin.key = key
		return origin
	}
	return Value{document: v.document, file: v.file, path: append(slices.Clip(v.path), key), key: key, node: resolve(node), line: line}
}

func (v Value) is(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

// refuseType says what the value should have been, and what it is.
func (v Value) refuseType(want string) {
	switch {
	case v.is(yaml.MappingNode):
		v.Refuse("expected %s, found a map", want)
	case v.is(yaml.SequenceNode):
		v.Refuse("expected %s, found a list", want)
	case v.node.Value == "":
		v.Refuse("expected %s, found nothing", want)
	default:
		v.Refuse("expected %s, found %s", want, excerpt(v.node.Value))
	}
}

// excerpt keeps a message short when a whole file of prose is read as one value.
func excerpt(text string) string {
	const longest = 60
	return strconv.Quote(printable.Clip(text, longest))
}

func resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
