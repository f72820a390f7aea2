package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/stormproof/stormproof/internal/printable"
)

const pageWidth = 100

// page gathers lines. Every one passes through printable, so no caller need
// know which of its words came from a trace.
type page struct {
	strings.Builder
	coloured bool
}

var verdictColours = map[Verdict]string{Pass: "32", Fail: "31", Inconclusive: "33"}

// verdictLine writes a blank line, a verdict in capitals, and the rest of its line.
func (p *page) verdictLine(verdict Verdict, format string, args ...any) {
	word := strings.ToUpper(string(verdict))
	if p.coloured {
		word = "\x1b[1;" + verdictColours[verdict] + "m" + word + "\x1b[0m"
	}
	p.WriteString("\n" + word)
	p.line(format, args...)
}

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(printable.Line(fmt.Sprintf(format, args...)), " "))
	p.WriteByte('\n')
}

func (p *page) heading(format string, args ...any) {
	p.WriteByte('\n')
	p.line(format, args...)
}

// paragraph wraps text after lead, and indents further lines as far.
func (p *page) paragraph(lead, text string) {
	line, indent := lead, strings.Repeat(" ", width(lead))
	for i, word := range strings.Split(text, " ") {
		switch {
		case i == 0:
			line += word
		case width(line)+1+width(word) > pageWidth:
			p.line("%s", line)
			line = indent + word
		default:
			line += " " + word
		}
	}
	p.line("%s", line)
}

// table writes rows in columns, each aligned by its letter in align, l or r.
func (p *page) table(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var line string
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-width(cell)); align[i] == 'r' {
				line += "  " + padding + cell
			} else {
				line += "  " + cell + padding
			}
		}
		p.line("%s", line)
	}
}

func width(text string) int { return utf8.RuneCountInString(printable.Line(text)) }
