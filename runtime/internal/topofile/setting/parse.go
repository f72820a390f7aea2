package setting

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strings"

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

var parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// explain finds the line of a syntax error. The parser often gives none, or the
// one where the enclosing block began, so this looks for the fewest lines that
// give the same error.
func explain(text []byte, err error) (line int, cause string) {
	var ends []int
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		ends = append(ends, end)
	}
	index := sort.Search(len(ends)-1, func(i int) bool {
		_, early := parseAll(text[:ends[i]])
		return early != nil && early.Error() == err.Error()
	})
	lineText := text[:ends[index]]
	if index > 0 {
		lineText = lineText[ends[index-1]:]
	}
	cause = Printable(parserPrefix.ReplaceAllString(err.Error(), ""))
	switch {
	case strings.Contains(cause, "UTF-8") || bytes.Contains(lineText, []byte{0}):
		cause += "; save the file as UTF-8"
	case bytes.HasPrefix(bytes.TrimLeft(lineText, " "), []byte("\t")):
		cause += "; indent with spaces, not tabs"
	}
	return index + 1, "not valid YAML: " + cause
}
