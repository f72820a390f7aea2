package graph

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/ranges"
)

// Reader is one task's reading of one partition in one process. All that is
// found here follows from that process's numbering, with no clock.
type Reader struct {
	Process *evidence.Process
	// Steps are its roots, resumes, fetches, gones, dones and commits, in order, and Commits only the last.
	Steps, Commits []int32
	// Early has the records that it had not finished when it committed beyond them, labelled with the first such commit.
	Early ranges.Set
	// Backward pairs a commit with the commit or resume, before it, that had a higher offset.
	Backward []Pair

	past *readerPast
	// passable has the records that no later commit can be held against, once isPassable has found them.
	passable ranges.Set
}

// survey has what a reader came by, and where in that its source had no record.
type survey struct{ covered, absent ranges.List }

// surveyUpTo goes on from the last window's survey.
func (g *Graph) surveyUpTo(r *Reader, end int32) survey {
	s := survey{slices.Clone(r.past.covered), slices.Clone(r.past.absent)}
	for _, i := range r.Steps {
		switch op, offset := g.Op(i), g.Offset(i); {
		case i < r.Process.Unread() || i >= end:
		case op == evidence.Resume:
			s.covered = append(s.covered, ranges.Range{From: offset, To: offset})
		case op == evidence.Gone:
			s.absent.Add(g.RecordsOf(i).Labelled(0))
		case op == evidence.Emit || op == evidence.Fetch:
			if len(s.covered) == 0 {
				s.covered = append(s.covered, ranges.Range{From: offset, To: offset})
			}
			come := &s.covered[len(s.covered)-1]
			if op == evidence.Fetch {
				s.absent.Add(ranges.Range{From: come.To, To: offset})
			}
			come.To = max(come.To, g.RecordsOf(i).To)
		}
	}
	return s
}

func (g *Graph) listCommits(r *Reader) {
	highest := None
	for _, i := range r.Steps {
		switch g.Op(i) {
		case evidence.Resume:
			if highest = None; g.Shape(i).Word == evidence.Stored {
				highest = i
			}
		case evidence.Commit:
			if r.Commits = append(r.Commits, i); highest != None && g.Offset(i) < g.Offset(highest) {
				r.Backward = append(r.Backward, Pair{highest, i})
			} else {
				highest = i
			}
		}
	}
}

// finishedBy labels each record that a reader finished with its first commit after that.
func (g *Graph) finishedBy(r *Reader) ranges.Set {
	finished := slices.Clone(ranges.List(r.past.finished))
	for _, i := range r.Steps {
		if at := g.Finishing(i); at != None {
			records := g.RecordsOf(i)
			records.Label = g.Len()
			if next, _ := slices.BinarySearch(r.Commits, at); next < len(r.Commits) {
				records.Label = r.Commits[next]
			}
			finished.Add(records)
		}
	}
	return finished.Union()
}

// Finishing returns the span by which a reader knew one of its steps' records to be finished, or None.
func (g *Graph) Finishing(step int32) int32 {
	switch {
	case g.Op(step) == evidence.Done:
		return step
	case g.Op(step) == evidence.Emit && g.settledAcked(g.EmitAt(step)) && g.Shape(g.EmitAt(step).Settle).Process == g.Shape(step).Process:
		return g.EmitAt(step).Settle
	}
	return None
}

// findEarly holds each commit against the records below it. One that its source
// no longer had, when it was read again, cannot be held against anyone.
func (g *Graph) findEarly(r *Reader, absent ranges.Set) {
	var early, fresh ranges.List
	finished, highest, began := g.finishedBy(r), None, int64(0)
	check := func(records ranges.Range, commit int32) {
		records.Label = commit
		for piece, before := range finished.Cut(records) {
			if before > commit {
				early.Add(piece)
			} else if before == None {
				early = append(early, ranges.Set{piece}.Without(absent)...)
			}
		}
	}
	held := ranges.Queue{Before: func(a, b ranges.Range) bool { return a.From < b.From }}
	for _, i := range r.Steps {
		op, offset := g.Op(i), g.Offset(i)
		if op == evidence.Emit || op == evidence.Fetch {
			// Below the resume there may be a replay of what an earlier reading had begun.
			records := ranges.Range{From: max(offset, began), To: g.RecordsOf(i).To}
			if highest != None && offset < g.Offset(highest) { // committed before it was even fetched
				check(ranges.Range{From: records.From, To: min(records.To, g.Offset(highest))}, highest)
			}
			fresh.Add(records)
		}
		if op != evidence.Resume && op != evidence.Commit {
			continue
		}
		for _, records := range fresh {
			held.Put(records)
		}
		// What lies below a resume was another reader's to finish.
		for fresh = fresh[:0]; held.Len() > 0 && held.First().From < offset; {
			records := held.Take()
			if records.To > offset {
				held.Put(ranges.Range{From: offset, To: records.To})
			}
			if records.To = min(records.To, offset); op == evidence.Commit {
				check(records, i)
			}
		}
		if op == evidence.Resume {
			highest, began = None, offset
		} else if highest == None || offset > g.Offset(highest) {
			highest = i
		}
	}
	r.Early = early.Union()
}
