// Package setting reads typed values out of a YAML file, and words each mistake
// as one line: FILE:LINE: key: cause.
//
// A reading method does not return an error. It records the document's first
// mistake and returns a harmless value, so callers read on and ask
// [Document.Err] at the end.
package setting

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is a parsed file and its first mistake.
type Document struct {
	root Value
	err  error
	// origins holds where the values in a composed list or map came from.
	origins map[*yaml.Node]Value
	indexes map[*yaml.Node]*index
}

// Root returns the document's outermost value.
func (d *Document) Root() Value { return d.root }

// Err returns the first mistake that was found, or nil.
func (d *Document) Err() error { return d.err }

func mistake(file string, line int, path []string, cause string) error {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = Printable(key)
	}
	if len(keys) > 0 {
		cause = strings.Join(keys, ".") + ": " + cause
	}
	return fmt.Errorf("%s:%d: %s", Printable(file), line, cause)
}

// Printable returns text as it is, or quoted if it is empty or would not show as text.
func Printable(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == '\ufffd' }) {
		return strconv.Quote(text)
	}
	return text
}

// Quoted lists words, each in quotes.
func Quoted(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	return strings.Join(quoted, ", ")
}
