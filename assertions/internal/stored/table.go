package stored

import (
	"regexp"
	"slices"
	"strings"
)

// bars stand between the columns of a drawn table, and corners begin its top line if it has a box.
const (
	bars    = "|│"
	corners = "+┌╭"
)

var dashes = regexp.MustCompile(`-+`)

// isRule reports whether a line is one of those that a client draws across a table.
func (f *file) isRule(i int) bool {
	if i >= len(f.lines) {
		return false
	}
	line := strings.TrimSpace(f.lines[i])
	return strings.Trim(line, "-─═+|: ┌┬┐├┼┤└┴┘╭╮╰╯╞╪╡") == "" && strings.ContainsAny(line, "-─═") && len(line) > 1 && !f.known(line)
}

func (f *file) beginsWith(i int, marks string) bool {
	return i < len(f.lines) && strings.IndexAny(strings.TrimSpace(f.lines[i]), marks) == 0
}

// table is the columns of a drawn table.
type table struct {
	// spans are where the rule has dashes, in characters.
	spans  [][]int
	barred bool
	boxed  bool
}

// readTable reads a table as psql, mysql or sqlite3 draws it, given its first rule.
func (f *file) readTable(rule int) error {
	t := table{spans: dashes.FindAllStringIndex(strings.Map(asASCII, f.lines[rule]), -1), boxed: f.beginsWith(rule, corners+bars)}
	t.barred = strings.ContainsAny(f.lines[rule], "+|┬┼┌╭")
	header, first := rule-1, rule+1
	if f.beginsWith(rule, corners) && f.beginsWith(rule+1, bars) {
		// A box with no rule between its lines has no header.
		if header = -1; f.isRule(rule+2) && (f.beginsWith(rule+3, bars) || f.columnIn(t.cells(f.lines[rule+1])) >= 0) {
			header, first = rule+1, rule+3
		}
	}
	column := 0
	if len(t.spans) > 1 {
		if header < 0 {
			return f.unnamed(first + 1)
		}
		if column = f.columnIn(t.cells(f.lines[header])); column < 0 {
			return f.unnamed(header + 1)
		}
	}
	f.setAsideFirst(max(header, 0))
	for i := first; i < len(f.lines); i++ {
		switch line := f.lines[i]; {
		case f.isRule(i) || strings.TrimSpace(line) == "":
		case isFooter(line), header >= 0 && line == f.lines[header] && f.isRule(i+1), t.barred && !strings.ContainsAny(line, bars):
			f.setAside(i+1, line)
		default:
			record := t.cells(line)
			if record == nil {
				return f.mistake(i+1, "this line does not fit the table's columns; save the file as CSV")
			}
			f.add(i+1, record[column])
		}
	}
	return nil
}

// asASCII makes each character of a rule one byte, so that its position is its column.
func asASCII(r rune) rune {
	if r == '-' || r == '─' || r == ':' {
		return '-'
	}
	return ' '
}

// cells is nil for a line that does not fit.
func (t table) cells(line string) []string {
	if !t.boxed && len(t.spans) == 1 {
		return []string{line}
	}
	if t.barred {
		// Bars come first, since clients disagree on how wide a character is.
		record := strings.Split(strings.ReplaceAll(line, "│", "|"), "|")
		if t.boxed && len(record) > 2 {
			record = record[1 : len(record)-1]
		}
		if len(record) == len(t.spans) {
			return record
		}
	}
	var record []string
	text, end := []rune(line), 0
	for _, span := range t.spans {
		from, to := min(span[0], len(text)), min(span[1], len(text))
		if slices.ContainsFunc(text[end:from], func(r rune) bool { return r != ' ' && !strings.ContainsRune(bars, r) }) {
			return nil
		}
		record, end = append(record, string(text[from:to])), to
	}
	if strings.Trim(string(text[end:]), bars+" ") != "" {
		return nil
	}
	return record
}
