package view

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/internal/printable"
)

func (t *tree) title() string {
	switch {
	case t.Outcome == "untracked":
		return "An untracked tuple"
	case t.Message == nil:
		return "Part of a tree whose top is absent"
	}
	title := "Message " + strconv.Quote(printable.Clip(*t.Message, valuesLimit))
	if t.Attempts > 1 {
		title += fmt.Sprintf(", attempt %d of %d", t.Attempt, t.Attempts)
	}
	if title += ": " + outcomeText(t.Outcome); t.Took != nil {
		title += " after " + t.Took.String()
	}
	return title
}

// selector is the flag that selects the tree, in a form that any shell takes.
func (t *tree) selector() string {
	if t.Message != nil && plainWord.MatchString(*t.Message) {
		return "--message " + *t.Message
	}
	return "--trace " + t.Trace
}

var plainWord = regexp.MustCompile(`^\w[\w.:/@+-]{0,99}$`)

func (ref *treeRef) String() string {
	if ref.Message == nil {
		return "another tree"
	}
	name := "message " + strconv.Quote(printable.Clip(*ref.Message, nameLimit))
	if ref.Attempts > 1 {
		name += fmt.Sprintf(" attempt %d", ref.Attempt)
	}
	return name
}

func (r row) sentence(tree int32) string {
	text := r.Who
	if r.Worker != "" {
		text += " on " + r.Worker
	}
	if text += " " + r.What; r.Values != "" {
		text += " " + r.Values
	}
	if r.Result != "" {
		text += " → " + r.Result
	}
	if r.At != nil && r.Answered != nil {
		text += " after " + (*r.Answered - *r.At).String()
	}
	if r.Reason != "" {
		text += ": " + r.Reason
	}
	switch {
	case r.DrawnIn == nil:
		return text
	case r.DrawnIn.ID == tree:
		return text + " (drawn above)"
	}
	return fmt.Sprintf("%s (drawn above, under %s)", text, r.DrawnIn)
}

func (r row) otherTrees() string {
	var names []string
	for _, other := range r.Joins {
		names = append(names, other.String())
	}
	if r.MoreJoins {
		names = append(names, "and more")
	}
	return strings.Join(names, "; ")
}

func offset(at *micros) string {
	switch {
	case at == nil:
		return "?"
	case *at < 0:
		return at.String()
	}
	return "+" + at.String()
}

func (m micros) String() string {
	switch size := max(m, -m); {
	case size < 1000:
		return fmt.Sprintf("%dµs", int64(m))
	case size < 1000_000:
		return fmt.Sprintf("%.1fms", float64(m)/1e3)
	}
	return fmt.Sprintf("%.2fs", float64(m)/1e6)
}
