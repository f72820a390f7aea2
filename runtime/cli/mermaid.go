package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// diagram draws a topology as a Mermaid flowchart. A node's id is its first task.
func diagram(l *layout.Layout) string {
	var chart strings.Builder
	chart.WriteString("flowchart LR\n")
	for _, c := range l.Components {
		shape := `["%s ×%d"]`
		if c.Spout {
			shape = "(" + shape + ")"
		}
		fmt.Fprintf(&chart, "  c%d"+shape+"\n", c.Tasks[0], mermaidText(c.Name), len(c.Tasks))
	}
	for _, stream := range l.Streams {
		for _, s := range stream.Subscriptions {
			fmt.Fprintf(&chart, "  c%d -->|\"%s\"| c%d\n", stream.From.Tasks[0], describeInput(s.Input, mermaidText), s.To.Tasks[0])
		}
	}
	return chart.String()
}

// mermaidText writes all but letters and digits as entities. Even within quotes,
// Mermaid acts on HTML, Markdown, directives and words such as "direction TB".
func mermaidText(name string) string {
	var text strings.Builder
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, "#%d;", r)
		}
	}
	return text.String()
}
