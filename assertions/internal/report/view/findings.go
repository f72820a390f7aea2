package view

import (
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/graph"
)

// Run is a run to show.
type Run struct {
	Graph *graph.Graph
	Past  *Past
	// Findings come in the order in which their trees deserve room.
	Findings []Finding
}

// Finding names the spans that show a finding.
type Finding struct {
	// Trace is that of the first span.
	Trace string
	Spans []string
}

// key is how the page's script finds a finding's marks.
func (finding Finding) key() string { return finding.Trace + ":" + strings.Join(finding.Spans, ",") }

// locate returns, for each finding, those of its spans that can be in a tree.
func (f *forest) locate(findings []Finding) [][]int32 {
	type inTrace struct {
		id    uint64
		trace string
	}
	anywhere, exact := map[uint64]int32{}, map[inTrace]int32{}
	for _, finding := range findings {
		for _, id := range finding.Spans {
			anywhere[spanNumber(id)] = none
		}
	}
	for i := range f.Len() {
		if _, wanted := anywhere[f.IDOf(i)]; wanted {
			anywhere[f.IDOf(i)], exact[inTrace{f.IDOf(i), f.TraceID(i)}] = i, i
		}
	}
	located := make([][]int32, len(findings))
	for i, finding := range findings {
		for _, id := range finding.Spans {
			span, found := exact[inTrace{spanNumber(id), finding.Trace}]
			if !found {
				span = anywhere[spanNumber(id)]
			}
			if span != none && f.isOfTuple(span) {
				located[i] = append(located[i], span)
			}
		}
	}
	return located
}

func spanNumber(id string) uint64 {
	number, _ := strconv.ParseUint(id, 16, 64) // the verifier wrote it
	return number
}

// withAncestors adds spans to a set, and up to limit of the nearest spans above them.
func (f *forest) withAncestors(set map[int32]bool, spans []int32, limit int) {
	queue := append([]int32{}, spans...)
	seen := map[int32]bool{}
	for at := 0; at < len(queue); at++ {
		set[queue[at]] = true
		for above := range f.above(queue[at]) {
			if !seen[above] && len(seen) < limit {
				seen[above], queue = true, append(queue, above)
			}
		}
	}
}
