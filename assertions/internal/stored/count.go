package stored

import (
	"strconv"
	"unicode/utf8"

	"github.com/stormproof/stormproof/internal/printable"
)

// Tally is what a file holds of a run's values.
type Tally struct {
	// Rows counts all its values, the run's or not.
	Rows int
	held []Held
}

// Held is what a file holds of one value.
type Held struct {
	Times int
	// Lines are the first two that have it.
	Lines [2]int
	// Doubt, if set, says with a file and a line why Times may be wrong.
	Doubt string
}

// Of returns what the file holds of the value with this number.
func (t *Tally) Of(number int) Held { return t.held[number] }

// Count looks for values in the column of a file that is named like field, or in its only one.
// An error names the file and, if it could be opened, the line.
func Count(path, field string, values *Values) (*Tally, error) {
	f := &file{path: path, field: field, known: values.has}
	if err := f.read(); err != nil {
		return nil, err
	}
	t := &Tally{Rows: len(f.rows), held: make([]Held, len(values.all))}
	matched := false
	for _, r := range f.rows {
		number, found := values.find(r.text)
		if !found && !utf8.ValidString(r.text) {
			return nil, f.mistake(r.line, "this is not UTF-8 text; save the file as UTF-8")
		} else if !found {
			continue
		}
		held := &t.held[number]
		if held.Times < len(held.Lines) {
			held.Lines[held.Times] = r.line
		}
		held.Times, matched = held.Times+1, true
	}
	t.doubtAsides(f, values)
	first := t.doubtSpareRows(f, values)
	if !matched && len(f.rows) > 0 && len(values.all) > 0 {
		return nil, f.mismatch(first, values.all[0].text)
	}
	return t, nil
}

// mismatch explains a file that has values, but none of the run's. The wrong file, column
// or form is more likely than a store that lost everything.
func (f *file) mismatch(doubt error, example string) error {
	if doubt != nil {
		return doubt
	}
	last := f.rows[len(f.rows)-1]
	return f.mistake(last.line, "no value in the file is one of the run's: this is %s, and the run has such as %s", quoted(last.text), quoted(example))
}

func quoted(text string) string { return strconv.Quote(printable.Clip(text, 40)) }
