package setting

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse reads the one YAML document in source, which is UTF-8 or, after a byte
// order mark, UTF-16. file is its name in messages.
func Parse(file string, source []byte) (*Document, error) {
	text, err := AsUTF8(file, source)
	if err != nil {
		return nil, err
	}
	roots, err := parseAll(text)
	switch {
	case err != nil:
		line, cause := explain(text, err)
		return nil, mistake(file, line, nil, cause)
	case len(roots) == 0:
		return nil, mistake(file, 1, nil, "the file is empty")
	case len(roots) > 1:
		return nil, mistake(file, roots[1].Line, nil, `a second YAML document follows "---"; a file holds one`)
	}
	d := &Document{origins: map[*yaml.Node]Value{}, indexes: map[*yaml.Node]*index{}}
	d.root = Value{document: d, file: file, node: roots[0], line: roots[0].Line}
	if d.root.checkSize(); d.err != nil {
		return nil, d.err
	}
	return d, nil
}

// Include parses a further file, whose mistakes count as this document's, and returns its root.
func (d *Document) Include(file string, source []byte) (Value, error) {
	other, err := Parse(file, source)
	if err != nil {
		return Value{}, err
	}
	other.root.document = d
	return other.root, nil
}

// AsUTF8 decodes source as its byte order mark says. Without one it stays as it is.
func AsUTF8(file string, source []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), source)
	if err != nil {
		return nil, mistake(file, 1, nil, "the file is not text: "+err.Error())
	}
	return text, nil
}

// parseAll returns the root of each document that holds anything.
func parseAll(text []byte) (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; !isNull(root) {
			roots = append(roots, root)
		}
	}
}
