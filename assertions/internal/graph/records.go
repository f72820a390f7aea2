package graph

import (
	"cmp"
	"slices"
	"sort"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/ranges"
)

// Stretch is records that were fetched and never finished, for one reason. Its
// label is their latest fetch or root.
type Stretch struct {
	ranges.Range
	Standing Standing
	// PassedBy is the first commit or resume beyond them after that, or None.
	PassedBy int32
}

// Standing is what a partition's positions say of an unfinished record.
type Standing uint8

// The standings.
const (
	Ahead         Standing = iota // the source will deliver it again
	Passed                        // a commit or a resume has left it behind
	PassedByOther                 // by the commit of a consumer whose spans are not here
	Vanished                      // a later reading found no such record, as after compaction
	Unanchored                    // nothing shows where the next reader will begin
)

// Fate is that of the records, unless they were given up or their source ran out.
func (s *Stretch) Fate() Fate {
	switch s.Standing {
	case Ahead:
		return Owed
	case Passed:
		return Lost
	}
	return Open
}

// tally gathers the records of one partition.
type tally struct {
	fetched, acked, unacked, closed, covered, absent ranges.List
}

func (g *Graph) settlePartitions() {
	if len(g.Partitions) == 0 {
		return
	}
	tallies := map[*Partition]*tally{}
	for _, p := range g.Partitions {
		past := p.past
		tallies[p] = &tally{acked: slices.Clone(ranges.List(past.rooted)), closed: slices.Clone(ranges.List(past.closed))}
	}
	var p *Partition
	var t *tally
	for _, m := range g.messages.All() {
		if of := g.PartitionOf(m.LastRoot); of == nil || g.judged(m.LastRoot) {
			continue
		} else if of != p {
			p, t = of, tallies[of]
		}
		records := g.RecordsOf(m.LastRoot)
		if !m.Done && !m.Acked && !m.recalled.reprise { // a false ack is for sound-ack to find
			t.unacked.Add(records)
			continue
		}
		records.Label = 0
		t.acked.Add(records)
	}
	for _, p := range g.Partitions {
		g.settle(p, tallies[p])
	}
}

func (g *Graph) settle(p *Partition, t *tally) {
	for _, r := range p.Readers {
		g.listCommits(r)
		came := g.surveyUpTo(r, g.Len())
		t.covered, t.absent = append(t.covered, came.covered...), append(t.absent, came.absent...)
		for _, i := range r.Steps {
			if op := g.Op(i); g.Offset(i) < p.past.floor && i >= r.Process.Unread() && (op == evidence.Emit || op == evidence.Fetch) {
				g.Blur(evidence.BlurOldOffset)
			}
			switch g.Op(i) {
			case evidence.Fetch:
				t.fetched.Add(g.RecordsOf(i))
			case evidence.Done:
				t.closed.Add(g.closure(i))
			case evidence.Resume, evidence.Commit:
				p.Marks = append(p.Marks, i)
			}
		}
	}
	absent := t.absent.Union()
	for _, r := range p.Readers {
		g.findEarly(r, absent)
	}
	slices.SortFunc(p.Marks, g.byTime)
	p.closed = t.closed.Union() // done wins over rejected
	acked, marks := t.acked.Union(), g.newLadder(p)
	latest := slices.Concat(t.fetched, t.unacked).UnionBy(func(a, b int32) bool { return g.byTime(a, b) > 0 })
	for _, records := range latest.Without(acked).Without(p.closed) {
		for piece, gone := range absent.Cut(records) {
			if gone != None {
				p.Unfinished = append(p.Unfinished, Stretch{piece, Vanished, None})
			} else {
				p.Unfinished = marks.place(p.Unfinished, piece)
			}
		}
	}
	for n, s := range p.Unfinished {
		p.stretches = append(p.stretches, ranges.Range{From: s.From, To: s.To, Label: int32(n)})
	}
	fetched := slices.Concat(t.fetched, ranges.List(p.past.fetched), ranges.List(p.past.again))
	p.Fetches, p.Refetched, p.Unread = p.past.fetches || len(fetched) > 0, p.past.refetched+fetched.Repeated().Len(), marks.unread(t.covered)
	g.countRecords(p, fetched.Union().Without(acked).Without(t.unacked.Union()))
}

// closure returns the records of a done span, labelled by Fate.
func (g *Graph) closure(done int32) ranges.Range {
	if g.Shape(done).Word == evidence.Rejected {
		return g.RecordsOf(done).Labelled(int32(Rejected))
	}
	return g.RecordsOf(done).Labelled(int32(Done))
}

func closedRecords(records, closed ranges.Set) (counts [Fates]int64) {
	for _, some := range records {
		for piece, fate := range closed.Cut(some) {
			if fate != None {
				counts[fate] += piece.Len()
			}
		}
	}
	return counts
}

func (g *Graph) byTime(a, b int32) int {
	return cmp.Or(cmp.Compare(g.End(a), g.End(b)), cmp.Compare(a, b))
}

func (g *Graph) countRecords(p *Partition, rootless ranges.Set) {
	for fate, n := range closedRecords(rootless, p.closed) {
		p.Records[fate] = p.past.records[fate] + n
	}
	for _, records := range rootless {
		for piece, at := range p.stretches.Cut(records) {
			if at != None {
				p.Records[p.Unfinished[at].Fate()] += piece.Len()
				p.Rootless = append(p.Rootless, Stretch{ranges.Range{From: piece.From, To: piece.To, Label: p.Unfinished[at].Label}, p.Unfinished[at].Standing, p.Unfinished[at].PassedBy})
			}
		}
	}
}

// ladder finds, among a partition's marks, the first after some time that lies beyond some offset.
type ladder struct {
	*Graph
	partition *Partition
	// nextHigher gives each mark's next with a higher offset, and highest the highest offset from each on.
	nextHigher []int
	highest    []int64
	committed  map[int64]bool
	// anchor is the lowest offset at which the source was seen to begin by itself, or -1.
	anchor int64
}

func (g *Graph) newLadder(p *Partition) *ladder {
	n := len(p.Marks)
	l := &ladder{Graph: g, partition: p, nextHigher: make([]int, n), highest: make([]int64, n+1), committed: map[int64]bool{}, anchor: -1}
	for i, mark := range slices.Backward(p.Marks) {
		offset, next := g.Offset(mark), i+1
		for next < n && g.Offset(p.Marks[next]) <= offset {
			next = l.nextHigher[next]
		}
		l.nextHigher[i], l.highest[i] = next, max(offset, l.highest[i+1])
		if g.Op(mark) == evidence.Commit {
			l.committed[offset] = true
		} else if g.Shape(mark).Word == evidence.Stored && (l.anchor < 0 || offset < l.anchor) {
			l.anchor = offset
		}
	}
	return l
}

// place appends the stretches of some unfinished records. Clocks only tell a
// reader that went back on purpose from one that was passed.
func (l *ladder) place(stretches []Stretch, records ranges.Range) []Stretch {
	takeBelow := func(offset int64, standing Standing, mark int32) {
		if piece := records; piece.From < min(offset, piece.To) {
			piece.To = min(offset, piece.To)
			stretches, records.From = append(stretches, Stretch{piece, standing, mark}), piece.To
		}
	}
	marks := l.partition.Marks
	i := sort.Search(len(marks), func(i int) bool { return l.byTime(marks[i], records.Label) > 0 })
	for ; records.Len() > 0 && l.highest[i] > records.From; i = l.nextHigher[i] {
		mark, standing := marks[i], Passed
		if l.partition.Component.IsConsumer() && l.Shape(mark).Word == evidence.Stored && !l.committed[l.Offset(mark)] {
			standing = PassedByOther
		}
		takeBelow(l.Offset(mark), standing, mark)
	}
	if takeBelow(l.highest[0], Unanchored, None); l.anchor >= 0 && !l.Finished() {
		takeBelow(records.To, Ahead, None)
	}
	takeBelow(records.To, Unanchored, None)
	return stretches
}

// unread returns the offsets that lie between where some reader began and some mark, and that none came by.
func (l *ladder) unread(covered ranges.List) ranges.Set {
	if len(covered) == 0 {
		return nil
	}
	from := slices.MinFunc(covered, func(a, b ranges.Range) int { return cmp.Compare(a.From, b.From) }).From
	var spanned ranges.List
	for i := 0; i < len(l.partition.Marks); i = l.nextHigher[i] {
		mark := l.partition.Marks[i]
		spanned.Add(ranges.Range{From: from, To: l.Offset(mark), Label: mark})
		from = max(from, l.Offset(mark))
	}
	return ranges.Set(spanned).Without(covered.Union())
}
