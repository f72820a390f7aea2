package stored

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// separators are those of CSV, of spreadsheets with a decimal comma, of mysql, and of psql and sqlite3.
const separators = ",;\t|"

func newCSV(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// cells splits one line.
func cells(line string, separator rune) []string {
	if strings.Contains(line, `"`) {
		if record, err := newCSV(strings.NewReader(line), separator).Read(); err == nil {
			return record
		}
	}
	return strings.Split(line, string(separator))
}

// headerIn finds the field's name in a line of several columns. The separator is 0 if it is not there.
func (f *file) headerIn(line string) (separator rune, column int) {
	for _, separator := range separators {
		if header := cells(line, separator); len(header) > 1 && f.columnIn(header) >= 0 {
			return separator, f.columnIn(header)
		}
	}
	return 0, 0
}

// readColumns reads the lines below a header.
func (f *file) readColumns(header int, separator rune, column int) error {
	names := cells(f.lines[header], separator)
	mayBeUnquoted := separator == '\t' || separator == '|'
	take := func(line int, record []string) error {
		for _, cell := range record {
			// Where nothing is quoted, two stray quotes look like one value over several rows.
			if mayBeUnquoted && strings.Contains(cell, "\n") && strings.ContainsRune(cell, separator) {
				f.setAside(line, strings.ReplaceAll(cell, "\n", string(separator)))
			}
		}
		shared := min(len(record), len(names))
		switch {
		case len(record) == 1 || slices.Equal(record, names):
			f.setAside(line, strings.Join(record, string(separator)))
		case blank(record[shared:]) && blank(names[shared:]):
			f.add(line, record[column])
		case !blank(record):
			return f.mistake(line, "this line has %d columns, and the header %d; save the file as CSV, which quotes a %q in a value", len(record), len(names), separator)
		}
		return nil
	}
	f.setAsideFirst(header + 1)
	asides := len(f.asides)
	err := f.eachQuoted(header+1, separator, take)
	broken, isQuote := errors.AsType[*csv.ParseError](err)
	if !isQuote {
		return err
	}
	if !mayBeUnquoted && !errors.Is(err, csv.ErrBareQuote) {
		return f.mistake(header+1+broken.StartLine, "a quote is not closed where its value ends")
	}
	// Database clients quote nothing in these forms, so a quote is part of a value.
	f.rows, f.asides = nil, f.asides[:asides]
	for i := header + 1; i < len(f.lines); i++ {
		if err := take(i+1, cells(f.lines[i], separator)); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) eachQuoted(first int, separator rune, take func(line int, record []string) error) error {
	r := newCSV(strings.NewReader(strings.Join(f.lines[first:], "\n")), separator)
	for {
		record, err := r.Read()
		if err == nil {
			line, _ := r.FieldPos(0)
			err = take(first+line, record)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

// readLines reads a file of one column, from a line on.
func (f *file) readLines(first int) error {
	f.setAsideFirst(first)
	for i := first; i < len(f.lines); i++ {
		line, text := i+1, strings.TrimSpace(f.lines[i])
		switch {
		case isFooter(text):
			f.setAside(line, text)
			continue
		case f.known(text):
		case strings.HasPrefix(text, `"`):
			// A quoted value goes on until its quotes pair up.
			for quotes := strings.Count(text, `"`); quotes%2 == 1; quotes += strings.Count(f.lines[i], `"`) {
				if i++; i == len(f.lines) {
					return f.mistake(line, "a quote is never closed")
				}
			}
			text = strings.TrimRight(strings.TrimSpace(strings.Join(f.lines[line-1:i+1], "\n")), separators)
			if record := cells(text, ','); len(record) == 1 && record[0] != text {
				text = record[0]
			} else if i >= line {
				return f.mistake(line, "a quote is not closed where its value ends")
			}
		default:
			text = strings.TrimRight(text, separators) // a spreadsheet's empty columns
		}
		f.add(line, text)
	}
	return nil
}
