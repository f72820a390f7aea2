package graph

import (
	"cmp"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/ranges"
)

// Partition is one log of a source, as all the tasks of one component read it.
type Partition struct {
	Name string
	// Component is nil if the task is not known.
	Component *evidence.Component
	Readers   []*Reader
	// Marks are the spans of its resumes and commits, by time.
	Marks []int32
	// Unfinished has the records that were fetched and never finished, in rising order, and
	// Rootless those of them that were no roots.
	Unfinished, Rootless []Stretch
	// Unread has the offsets below some mark that no reader came by, each labelled with such a mark.
	Unread ranges.Set
	// Records counts by Fate those that were fetched and were no roots, and Refetched those fetched twice.
	Records   [Fates]int64
	Refetched int64
	// Fetches is set if a reader recorded more than its roots.
	Fetches bool

	// closed gives the Fate of a record that has a done span, and stretches its position in Unfinished.
	closed, stretches ranges.Set
	past              *partitionPast
}

// partitionID is the same in every window, whichever start gives that its topology.
type partitionID struct{ component, name string }

func (g *Graph) partitionID(shape *evidence.Shape) partitionID {
	if c := g.Topology.Component(shape.Task); c != nil {
		return partitionID{c.ID, shape.Partition}
	}
	return partitionID{name: shape.Partition}
}

// addPartitions sorts the spans that have a position by reader, and follows each reader.
func (g *Graph) addPartitions() {
	g.partitionOf = make([]*Partition, len(g.Shapes))
	if !slices.ContainsFunc(g.Shapes, func(s *evidence.Shape) bool { return s.Partition != "" }) {
		return
	}
	known, readerOf := readers{map[partitionID]*Partition{}, map[readerID]*Reader{}}, make([]*Reader, len(g.Shapes))
	for i, shape := range g.Each(evidence.Emit, evidence.Resume, evidence.Fetch, evidence.Gone, evidence.Done, evidence.Commit) {
		if shape.Partition == "" || shape.Op == evidence.Emit && !g.EmitAt(i).IsRoot {
			continue
		}
		number := g.ShapeNumber(i)
		if readerOf[number] == nil {
			g.partitionOf[number], readerOf[number] = g.readerOf(shape, known)
		}
		if !g.judged(i) {
			readerOf[number].Steps = append(readerOf[number].Steps, i)
		}
	}
	for number, shape := range g.Shapes {
		if shape.Partition != "" && g.Retired(number) > 0 && (shape.Op != evidence.Emit || shape.IsTracked() && !g.Topology.Component(shape.Task).IsBolt()) {
			g.readerOf(shape, known)
		}
	}
	slices.SortStableFunc(g.Partitions, func(a, b *Partition) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
}

type readerID struct {
	place int32
	name  string
}

type readers struct {
	partitions map[partitionID]*Partition
	byID       map[readerID]*Reader
}

func (g *Graph) readerOf(shape *evidence.Shape, known readers) (*Partition, *Reader) {
	id, who := g.partitionID(shape), readerID{shape.Place, shape.Partition}
	p := known.partitions[id]
	if p == nil {
		if g.past.partitions == nil {
			g.past.partitions = map[partitionID]*partitionPast{}
		}
		p = &Partition{Name: id.name, Component: g.Topology.Component(shape.Task), past: cmp.Or(g.past.partitions[id], &partitionPast{readers: map[int32]*readerPast{}})}
		known.partitions[id], g.past.partitions[id], g.Partitions = p, p.past, append(g.Partitions, p)
	}
	if known.byID[who] == nil {
		r := &Reader{Process: shape.Process, past: cmp.Or(p.past.readers[shape.Place], &readerPast{})}
		known.byID[who], p.past.readers[shape.Place], p.Readers = r, r.past, append(p.Readers, r)
	}
	return p, known.byID[who]
}

// RecordsOf returns the records that a root, a fetch, a gone or a done is about, labelled with that span.
func (g *Graph) RecordsOf(span int32) ranges.Range {
	offset, count := g.Offset(span), int64(1)
	if g.Op(span) != evidence.Emit {
		count = int64(g.Value(span))
	}
	return ranges.Range{From: offset, To: offset + count, Label: span}
}

// PartitionOf returns the partition of a span, or nil.
func (g *Graph) PartitionOf(span int32) *Partition { return g.partitionOf[g.ShapeNumber(span)] }

// StretchOf returns what is known of an unfinished message's record, or nil.
func (g *Graph) StretchOf(m *Message) *Stretch {
	if p := g.PartitionOf(m.LastRoot); p != nil {
		if at := p.stretches.At(g.Offset(m.LastRoot)); at != None {
			return &p.Unfinished[at]
		}
	}
	return nil
}

// rejectedAtSource reports whether a message's spout set its record aside.
func (g *Graph) rejectedAtSource(m *Message) bool {
	p := g.PartitionOf(m.LastRoot)
	if p == nil {
		return false
	}
	return p.closed.At(g.Offset(m.LastRoot)) == int32(Rejected)
}

// Records counts by Fate the records that were fetched and were no roots.
func (g *Graph) Records() (sum [Fates]int64) {
	for _, p := range g.Partitions {
		for fate, n := range p.Records {
			sum[fate] += n
		}
	}
	return sum
}
