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
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), source)
	if err != nil {
		return nil, mistake(file, 1, nil, "the file is not text: "+err.Error())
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
	d := &Document{file: file}
	d.root = Value{document: d, node: roots[0], line: roots[0].Line}
	return d, nil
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
