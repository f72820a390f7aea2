package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/internal/printable"
)

var blame = map[string]string{
	"engine":   "The engine is at fault.",
	"bolt":     "The bolt is at fault, not the engine.",
	"consumer": "The consumer is at fault, not the broker.",
	"spout":    "The spout is at fault, not the engine.",
	"recorder": "The engine's recorder is at fault.",
}

// finding writes what is wrong, the steps that show it, whose fault it is and where to look.
func (p *page) finding(lead string, f Finding) {
	p.paragraph(lead, headline(f))
	p.story(strings.Repeat(" ", width(lead)), f)
}

func (p *page) story(indent string, f Finding) {
	for i, step := range f.Witness {
		p.paragraph(fmt.Sprintf("%s  %d. ", indent, i+1), step.Text)
	}
	var where string
	if f.TraceID != "" {
		where = fmt.Sprintf("Trace %s, span %s.", f.TraceID, f.SpanIDs[0])
	}
	if last := strings.TrimSpace(blame[f.Fault] + " " + where); last != "" {
		p.line("%s%s", indent, last)
	}
	p.link(indent, f)
}

// link writes the link of the span that the finding is about, if it has one.
func (p *page) link(indent string, f Finding) {
	for _, step := range f.Witness {
		if step.Link != "" && step.SpanID == f.SpanIDs[0] {
			p.line("%s%s", indent, step.Link)
			return
		}
	}
}

func headline(f Finding) string {
	sentence := f.Message + "."
	switch word, _, _ := strings.Cut(sentence, " "); {
	case f.MessageID != "":
		return "Message " + strconv.Quote(printable.Clip(f.MessageID, 120)) + ": " + sentence
	case slices.Contains([]string{"a", "key", "on", "one", "task", "the", "with"}, word): // and never a worker's name
		return strings.ToUpper(sentence[:1]) + sentence[1:]
	}
	return sentence
}
