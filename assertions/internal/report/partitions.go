package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/plain"
)

// Partition says how far one log of a source was read.
type Partition struct {
	// Source is the spout, or the consumers' group.
	Source string `json:"source"`
	Name   string `json:"partition"`
	// Began is the offset of the first resume, and Committed that of the last commit, if there is one.
	Began     *int64 `json:"began"`
	Committed *int64 `json:"committed"`
	Resumes   int    `json:"resumes"`
	Commits   int    `json:"commits"`
	// Unfinished counts the records that were fetched, and neither done nor rejected.
	Unfinished int64 `json:"unfinished"`
	// Fetches is set if its readers record what a broker gave them.
	Fetches bool `json:"fetches"`
}

func partitions(g *graph.Graph) []Partition {
	type name struct {
		source    *evidence.Component
		partition string
	}
	list, commits := []Partition{}, map[name]int{}
	for shape, n := range g.Tallies() {
		if shape.Op == evidence.Commit {
			commits[name{g.Topology.Component(shape.Task), shape.Partition}] += n
		}
	}
	for _, p := range g.Partitions {
		row := Partition{Name: p.Name, Fetches: p.Fetches, Commits: commits[name{p.Component, p.Name}]}
		if p.Component != nil {
			row.Source = p.Component.ID
		}
		for _, mark := range p.Marks {
			if offset := new(g.Offset(mark)); g.Op(mark) == evidence.Commit {
				row.Committed = offset
			} else {
				row.Began, row.Resumes = cmp.Or(row.Began, offset), row.Resumes+1
			}
		}
		for _, s := range p.Unfinished {
			row.Unfinished += s.Len()
		}
		list = append(list, row)
	}
	slices.SortStableFunc(list, func(a, b Partition) int { return cmp.Compare(a.Source, b.Source) })
	return list
}

// partitions leaves out checkpoints, which say nothing that the account does not.
func (p *page) partitions(run Run) {
	if !run.Consumer && !slices.ContainsFunc(run.Partitions, func(p Partition) bool { return p.Fetches }) || len(run.Partitions) == 0 {
		return
	}
	offset := func(n *int64) string {
		if n == nil {
			return "-"
		}
		return fmt.Sprint(*n)
	}
	rows := [][]string{{"source", "partition", "began at", "committed", "unfinished", "resumes", "commits"}}
	for _, r := range run.Partitions[:min(len(run.Partitions), tasksShown)] {
		rows = append(rows, []string{r.Source, r.Name, offset(r.Began), offset(r.Committed), plain.Number(r.Unfinished), plain.Number(r.Resumes), plain.Number(r.Commits)})
	}
	p.WriteByte('\n')
	p.table("llrrrrr", rows)
	if more := len(run.Partitions) - tasksShown; more > 0 {
		p.line("  … and %s; verify --format json has them all", plain.Count(more, "more row"))
	}
}

// reading tells a resume, a fetch, a gone, a done or a commit.
func (t narrator) reading(span int32) string {
	op := t.Op(span)
	if op == evidence.Resume || op == evidence.Commit {
		return t.Mark(span)
	}
	records := rules.Offsets(t.RecordsOf(span)) + " of " + t.Partition(span)
	switch {
	case op == evidence.Fetch:
		return t.At(span) + " fetched " + records
	case op == evidence.Gone:
		return t.At(span) + " found no record at " + records
	case t.Shape(span).Word == evidence.Rejected:
		return t.At(span) + " rejected " + records + ": " + rules.Whole(t.TextOf(span))
	}
	return t.At(span) + " finished " + records
}

// NothingToProve is for a run in which no work was seen through.
func NothingToProve(g *graph.Graph) string {
	if g.IsConsumer() {
		return "No record was done or rejected, so there is nothing to prove."
	}
	return "No copy was handed to any bolt, so there is nothing to prove."
}
