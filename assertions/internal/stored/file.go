// Package stored reads the file in which a user lists what a store holds, as a
// database's client or a spreadsheet saves it, and counts a run's values there.
// docs/expectations.md lists the forms.
package stored

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/stormproof/stormproof/internal/setting"
)

const (
	largestFile = 256 << 20
	mostLines   = 10_000_000
	// linesToHeader is how far down a header is looked for, below titles and blank lines.
	linesToHeader = 10
)

// footer is a client's count of the rows: psql's in any language, or mysql's.
var footer = regexp.MustCompile(`^(\(\d+ \pL[\pL ]*\)|\d+ rows? in set.*|Empty set.*)$`)

// row is a value in the file, or a line that is set aside.
type row struct {
	text string
	line int
}

// file finds the column of one field.
type file struct {
	path, field string
	// known reports whether a text is one of the run's values, and so needs no unquoting.
	known func(string) bool
	lines []string

	rows []row
	// asides are the titles, headers and footers. They never count, but one may be a value after all.
	asides []row
}

func (f *file) read() error {
	text, err := f.load()
	if err != nil {
		return err
	}
	f.lines = strings.Split(text, "\n")
	if f.isJSON(text) {
		return f.readJSON(text)
	}
	for i, line := range f.lines[:min(len(f.lines), linesToHeader)] {
		switch separator, column := f.headerIn(line); {
		case f.isRule(i):
			return f.readTable(i)
		case f.beginsRecords(line):
			return f.readRecords()
		case f.isRule(i + 1):
		case separator != 0:
			return f.readColumns(i, separator, column)
		case f.names(line):
			return f.readLines(i + 1)
		case f.known(f.unquoted(line)):
			return f.readLines(0)
		}
	}
	return f.readLines(0)
}

// load returns UTF-8 whose lines end in LF.
func (f *file) load() (string, error) {
	// Opening a pipe could wait for ever, and the verdict with it.
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New(setting.Printable(f.path) + ": this is not a regular file")
	}
	source, err := setting.ReadUpTo(f.path, "file of stored values", largestFile)
	if err == nil {
		source, err = setting.AsUTF8(f.path, source)
	}
	if err != nil {
		return "", err
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(source), "\r\n", "\n"), "\r", "\n")
	if before, _, found := strings.Cut(text, "\x00"); found {
		return "", f.mistake(strings.Count(before, "\n")+1, "there is a NUL, as in a workbook, a database, or UTF-16 without a byte order mark; save it as CSV in UTF-8")
	}
	if strings.Count(text, "\n") > mostLines {
		return "", f.mistake(mostLines+1, "this line is one too many; list only the rows of this run")
	}
	return text, nil
}

func (f *file) mistake(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", setting.Printable(f.path), line, fmt.Sprintf(format, args...))
}

func (f *file) unnamed(line int) error {
	return f.mistake(line, "there are several columns, and none is named %q; add a header that says which it is, or save that column alone", f.field)
}

// names reports whether a header's cell is the field's name. Case, and what stands between words, may differ.
func (f *file) names(cell string) bool {
	name := nameMarks.Replace(cell)
	return name != "" && strings.EqualFold(name, nameMarks.Replace(f.field))
}

var nameMarks = strings.NewReplacer(" ", "", "\u00a0", "", "_", "", "-", "", `"`, "", "'", "")

// columnIn prefers the exact name, and returns -1 if there is none.
func (f *file) columnIn(header []string) int {
	column := -1
	for i, cell := range header {
		if strings.TrimSpace(cell) == f.field {
			return i
		} else if column < 0 && f.names(cell) {
			column = i
		}
	}
	return column
}

// unquoted takes off padding, and the quotes of SQL.
func (f *file) unquoted(cell string) string {
	cell = strings.TrimSpace(cell)
	if len(cell) >= 2 && cell[0] == '\'' && cell[len(cell)-1] == '\'' && !f.known(cell) {
		if inner := cell[1 : len(cell)-1]; !strings.Contains(strings.ReplaceAll(inner, "''", ""), "'") {
			return strings.TrimSpace(strings.ReplaceAll(inner, "''", "'"))
		}
	}
	return cell
}

func (f *file) add(line int, cell string) {
	if text := f.unquoted(cell); text != "" {
		f.rows = append(f.rows, row{text, line})
	}
}

func (f *file) setAside(line int, text string) {
	if text = strings.TrimSpace(text); text != "" {
		f.asides = append(f.asides, row{text, line})
	}
}

func (f *file) setAsideFirst(lines int) {
	for i, line := range f.lines[:lines] {
		f.setAside(i+1, line)
	}
}

func isFooter(line string) bool {
	line = strings.TrimSpace(line)
	return (strings.HasSuffix(line, ")") || strings.Contains(line, " set")) && footer.MatchString(line)
}
