package view

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

const (
	// rowsInSample is where a tree that nobody asked for is cut.
	rowsInSample = 40
	// deepestIndent is the depth past which rows give their depth as a number.
	deepestIndent = 24
)

// WriteTrees draws the trees that a query selects, or a few if it is empty.
// It writes nothing if there is none.
func WriteTrees(w io.Writer, runs []Run, q Query) error {
	q, err := q.normalised()
	if err != nil {
		return err
	}
	out, found := terminal{bufio.NewWriter(w)}, false
	for _, run := range runs {
		f, how := newForest(run.Graph), walk{drawn: map[int32]int32{}}
		var chosen selection
		if q == (Query{}) {
			chosen, how.keep = f.sample(run.Findings)
			how.limit = rowsInSample
		} else {
			chosen = f.matching(q)
		}
		if len(chosen) > 0 {
			if found {
				out.line("")
			}
			found = true
			out.run(f, chosen, how)
		}
	}
	if !found {
		return notFound(q, runs)
	}
	if q == (Query{}) {
		out.line("")
		out.line("To see any other tree: verify tree --message ID PATH, or --trace ID.")
	}
	return out.Flush()
}

// Sketches draws, for each finding of a run, the trees of the roots among its spans.
func Sketches(run Run) (sketches []string) {
	f := newForest(run.Graph)
	for _, spans := range f.locate(run.Findings) {
		var text strings.Builder
		out, how := terminal{bufio.NewWriter(&text)}, walk{limit: rowsInSample, keep: map[int32]bool{}}
		f.withAncestors(how.keep, spans, rowsInSample)
		for _, span := range spans {
			if f.isRoot(span) {
				out.tree(f.tree(span, how))
			}
		}
		_ = out.Flush() // a Builder cannot fail
		sketches = append(sketches, text.String())
	}
	return sketches
}

type terminal struct{ *bufio.Writer }

// line is the only way out, so that no text from a trace can act on the terminal.
func (t terminal) line(format string, args ...any) {
	_, _ = t.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n") // Flush reports it
}

func (t terminal) run(f *forest, chosen selection, how walk) {
	t.line("Run %s: %s. Times count from the top of each tree.", printable.Clip(f.ID, valuesLimit), plain.Count(f.MessageCount(), "message"))
	for _, list := range chosen {
		if list.reason != "" {
			t.line("")
			t.line("== %s", list.reason)
		}
		for _, top := range list.tops {
			t.line("")
			t.tree(f.tree(top, how))
		}
	}
}

func (t terminal) tree(drawn *tree) {
	t.line("%s (trace %s)", drawn.title(), drawn.Trace)
	if drawn.Why != "" {
		t.line("It is a replay, because %s.", drawn.Why)
	}
	last := lastAmongSiblings(drawn.Rows)
	// rails has, for each depth, the line that leads down to a later sibling.
	var rails [deepestIndent + 1]string
	for i, r := range drawn.Rows {
		depth, fork, rail := min(r.Depth, deepestIndent), "├─ ", "│  "
		if last[i] {
			fork, rail = "└─ ", "   "
		}
		switch {
		case r.Depth == 0:
			fork, rail = "", ""
		case r.Depth >= deepestIndent:
			fork, rail = fmt.Sprintf("[depth %d] ", r.Depth), "   "
		}
		indent := strings.Join(rails[:depth], "")
		rails[depth] = rail
		t.line("%10s  %s%s%s", offset(r.At), indent, fork, r.sentence(drawn.ID))
		if len(r.Joins) > 0 {
			if i+1 < len(drawn.Rows) && drawn.Rows[i+1].Depth > r.Depth {
				rail += "│  "
			}
			t.line("%10s  %s%salso in %s", "", indent, rail, r.otherTrees())
		}
	}
	if drawn.Cut {
		t.line("%10s  … cut after %d rows; for all: verify tree %s PATH", "", len(drawn.Rows), drawn.selector())
	}
}

func lastAmongSiblings(rows []row) []bool {
	last := make([]bool, len(rows))
	var later []int // the depths, rising, at which a row follows
	for i := len(rows) - 1; i >= 0; i-- {
		for len(later) > 0 && later[len(later)-1] > rows[i].Depth {
			later = later[:len(later)-1]
		}
		if last[i] = len(later) == 0 || later[len(later)-1] < rows[i].Depth; last[i] {
			later = append(later, rows[i].Depth)
		}
	}
	return last
}
