package stored

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// recordHead is what psql -x and mysql's \G write above each row.
	recordHead = regexp.MustCompile(`^(-\[ RECORD 1 \]|\*+ 1\. row \*+)`)
	// assignment is a column of such a row, or of one in sqlite3's mode line.
	assignment = regexp.MustCompile(`^ *([^|=:]+?)(?: +[|=]|:)(?: (.*))?$`)
	objects    = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
)

func (f *file) beginsRecords(line string) bool {
	name, _, assigns := strings.Cut(line, " = ")
	return recordHead.MatchString(line) || assigns && f.names(name)
}

// readRecords reads a file that has a line for each column of each row.
func (f *file) readRecords() error {
	for i, line := range f.lines {
		if parts := assignment.FindStringSubmatch(line); parts != nil && f.names(parts[1]) {
			f.add(i+1, parts[2])
		}
	}
	if len(f.rows) == 0 {
		return f.unnamed(1)
	}
	return nil
}

func (f *file) isJSON(text string) bool {
	return objects.MatchString(text) && !f.known(strings.TrimSpace(f.lines[0]))
}

// readJSON reads a list of objects, or one object after another.
func (f *file) readJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	listed := strings.HasPrefix(strings.TrimSpace(text), "[")
	if listed {
		_, _ = decoder.Token() // the bracket
	}
	line, counted := 1, 0
	for decoder.More() {
		var object map[string]any
		if err := decoder.Decode(&object); err != nil {
			return f.mistake(line, "the JSON from here on is broken: %v", err)
		}
		offset := int(decoder.InputOffset())
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		names := slices.Sorted(maps.Keys(object))
		column := f.columnIn(names)
		if column < 0 && len(names) != 1 {
			return f.unnamed(line)
		}
		switch value := object[names[max(column, 0)]].(type) {
		case string:
			f.add(line, value)
		case json.Number:
			f.add(line, value.String())
		}
	}
	if listed {
		if _, err := decoder.Token(); err != nil {
			return f.mistake(line, "the list is not closed, so the file may be cut short")
		}
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return f.mistake(line, "something follows the JSON that ends here")
	}
	return nil
}
