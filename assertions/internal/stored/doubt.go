package stored

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// digitsKept is how many digits of a number a spreadsheet keeps.
	digitsKept = 15
	// cellWidth is where sqlite3 wraps a cell.
	cellWidth = 60
)

var (
	decimal = regexp.MustCompile(`^-?(\d+)(?:[.,](\d+))?([eE][-+]?\d+)?$`)
	escapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`)
)

func (t *Tally) doubt(number int, why error) {
	if t.held[number].Doubt == "" {
		t.held[number].Doubt = why.Error()
	}
}

// doubtAsides marks the values that are on a line which was not counted.
func (t *Tally) doubtAsides(f *file, values *Values) {
	for _, r := range f.asides {
		for _, cell := range append(parts(r.text), r.text) {
			if number, found := values.find(f.unquoted(cell)); found {
				t.doubt(number, f.mistake(r.line, "%s is one of the run's values, on a line that looks like a title, a header or a footer; save a drawn table, or leave such lines out", quoted(cell)))
			}
		}
	}
}

// doubtSpareRows marks the missing values that a row may hold in another form, which
// would otherwise be blamed on the sink. It returns the first reason.
func (t *Tally) doubtSpareRows(f *file, values *Values) (first error) {
	var spare *suspects
	for number, v := range values.all {
		if t.held[number].Times >= v.due {
			continue
		}
		if spare == nil {
			spare = t.spareRows(f, values)
		}
		var why error
		r, cause := spare.like(v.text)
		if cause != "" {
			why = f.mistake(r.line, "%s may be %s %s", quoted(r.text), quoted(v.text), cause)
		} else if r = spare.byPart[v.text]; r.line > 0 {
			why = f.unnamed(r.line)
		} else {
			continue
		}
		t.doubt(number, why)
		if other, found := values.find(r.text); found {
			t.doubt(other, why)
		}
		first = cmp.Or(first, why)
	}
	return first
}

func parts(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// suspects are the rows that no message accounts for, by what is left of a value that was saved badly.
type suspects struct {
	byRounding, byLetters, byPart map[string]row
	// precisions has each number of digits that is in byRounding.
	precisions [digitsKept + 1]bool
}

func (t *Tally) spareRows(f *file, values *Values) *suspects {
	s := &suspects{byRounding: map[string]row{}, byLetters: map[string]row{}, byPart: map[string]row{}}
	// A store may have millions of other rows, so only those that a missing value could ask for are kept.
	for number, v := range values.all {
		if t.held[number].Times < v.due {
			s.byLetters[letters(v.text)], s.byPart[v.text] = row{}, row{}
		}
	}
	keep := func(index map[string]row, key string, r row) {
		if kept, wanted := index[key]; wanted && kept.line == 0 {
			index[key] = r
		}
	}
	for _, r := range f.rows {
		if number, found := values.find(r.text); found && t.held[number].Times <= max(values.all[number].due, 1) {
			continue
		}
		if digits := precision(r.text); digits > 0 {
			s.precisions[digits] = true
			key := rounded(r.text, digits)
			s.byRounding[key] = cmp.Or(s.byRounding[key], r)
		}
		keep(s.byLetters, letters(r.text), r)
		if strings.ContainsAny(r.text, separators) {
			for _, part := range parts(r.text) {
				keep(s.byPart, strings.Trim(part, ` "'`), r)
			}
		}
	}
	return s
}

// like returns a row that may be a value, and how. The cause is empty if there is none.
func (s *suspects) like(value string) (r row, cause string) {
	for digits, used := range s.precisions {
		if !used || !decimal.MatchString(value) {
			continue
		}
		for _, form := range []string{value, cut(value)} {
			if r, found := s.byRounding[rounded(form, digits)]; found {
				return r, "rounded, as a spreadsheet does; save the column as text"
			}
		}
	}
	if r = s.byLetters[letters(value)]; r.line > 0 && strings.TrimLeft(value, "0") == r.text {
		return r, "without its leading zeros, as a spreadsheet saves it; save the column as text"
	} else if r.line > 0 {
		return r, "written in another way; save the column as plain text, in CSV"
	}
	return row{}, ""
}

// precision returns how many digits a number shows if it may have had more, or else 0.
func precision(text string) int {
	if len(text) <= digitsKept && !strings.ContainsAny(text, ".,eE") {
		return 0
	}
	m := decimal.FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	digits := strings.TrimLeft(m[1]+m[2], "0")
	if m[2] != "" || m[3] != "" || len(digits) > digitsKept && strings.Trim(digits[digitsKept:], "0") == "" {
		return min(len(digits), digitsKept)
	}
	return 0
}

func rounded(number string, digits int) string {
	n, _ := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64) // out of range, it is infinite
	return strconv.FormatFloat(n, 'e', digits-1, 64)
}

// cut zeroes the digits of a long whole number that a spreadsheet drops as it is typed in.
func cut(number string) string {
	if len(number) <= digitsKept || strings.ContainsAny(number, ".,eE") {
		return number
	}
	return number[:digitsKept] + strings.Repeat("0", len(number)-digitsKept)
}

// letters is what survives of a value whose case, punctuation, accents or leading zeros were changed, or that was wrapped.
func letters(text string) string {
	if strings.Contains(text, `\`) {
		text = escapes.Replace(text)
	}
	if text, _, _ = strings.Cut(text, "\n"); utf8.RuneCountInString(text) > cellWidth {
		text = string([]rune(text)[:cellWidth])
	}
	if point := strings.LastIndexAny(text, ".,"); point >= 0 && len(text)-point <= len(".00") {
		text = strings.TrimRight(text, "0")
	}
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(text)), "0")
}
