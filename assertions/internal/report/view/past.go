package view

import (
	"math"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

const (
	// treesKept is how many outlast their window, for each reason to show one.
	treesKept = 16
	// mostBins is how finely the activity of a whole run is kept.
	mostBins = 8 * slots
)

// Past has what the page shows of the spans that were let go. The zero Past is that of none.
type Past struct {
	edges    []edge
	rootless int
	// The bins of a process are in order, and each lies within one stretch of 1<<shift nanoseconds.
	bins  map[*evidence.Process][]bin
	shift int
}

type activity struct{ work, acked, notAcked int }

type bin struct {
	first, last int64
	activity
}

func (b *bin) merge(other bin) {
	b.first, b.last = min(b.first, other.first), max(b.last, other.last)
	b.work, b.acked, b.notAcked = b.work+other.work, b.acked+other.acked, b.notAcked+other.notAcked
}

func (f *forest) activityOf(shape *evidence.Shape) (a activity) {
	if shape.Op.IsOfTuple() || shape.Partition != "" && f.IsConsumer() {
		a.work = 1
	}
	if shape.Op == evidence.Settle && shape.Word == evidence.Acked {
		a.acked = 1
	} else if shape.Op == evidence.Settle {
		a.notAcked = 1
	}
	return a
}

// Close adds a closing view to the past, and returns the tops of the trees that are most worth keeping.
func (p *Past) Close(g *graph.Graph) (tops []int32) {
	p.edges = newTopology(g, p).Edges
	for e := range g.Emits() {
		if !e.IsRoot && g.RouteOf(e).Anchors == 0 {
			p.rootless++
		}
	}
	f := &forest{Graph: g.Whole()}
	for _, list := range f.shortlists(treesKept, f.roots()) {
		tops = append(tops, list.tops...)
	}
	return tops
}

// Retire counts the spans that are let go.
func (p *Past) Retire(g *graph.Graph, roles []evidence.Role) {
	f, activities := &forest{Graph: g}, make([]activity, len(g.Shapes))
	for n, shape := range g.Shapes {
		activities[n] = f.activityOf(shape)
	}
	first, last := p.timeRange(g)
	for p.shift < 62 && (last-first)>>p.shift > mostBins {
		p.shift++
	}
	if p.bins == nil {
		p.bins = map[*evidence.Process][]bin{}
	}
	for _, process := range g.Processes {
		var bins []bin
		add := func(b bin) {
			at, known := slices.BinarySearchFunc(bins, b.first>>p.shift, func(b bin, at int64) int { return int(b.first>>p.shift - at) })
			if !known {
				bins = slices.Insert(bins, at, bin{first: b.first, last: b.last})
			}
			bins[at].merge(b)
		}
		for _, b := range p.bins[process] {
			add(b)
		}
		var row bin
		for i := process.First(); i < process.End(); i++ {
			end := g.End(i)
			if roles[i] != evidence.Retired || end == evidence.NoTime {
				continue
			}
			if row.first == 0 || row.first>>p.shift != end>>p.shift {
				if row.first != 0 {
					add(row)
				}
				row = bin{first: end, last: end}
			}
			row.merge(bin{end, end, activities[g.ShapeNumber(i)]})
		}
		if row.first != 0 {
			add(row)
		}
		p.bins[process] = bins
	}
}

func (p *Past) timeRange(g *graph.Graph) (first, last int64) {
	first = math.MaxInt64
	for _, bins := range p.bins {
		if len(bins) > 0 {
			first, last = min(first, bins[0].first), max(last, bins[len(bins)-1].last)
		}
	}
	for i := range g.Len() {
		if end := g.End(i); end != evidence.NoTime {
			first, last = min(first, end), max(last, end)
		}
	}
	return first, last
}
