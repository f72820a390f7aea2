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

	// covered is what it came by, and absent where in that its source had no record.
	covered, absent ranges.List
}

// survey finds what a reader came by, and its commits.
func (g *Graph) survey(r *Reader) {
	reading, highest := false, None
	for _, i := range r.Steps {
		switch op, offset := g.Op(i), g.Offset(i); op {
		case evidence.Resume:
			r.covered, reading, highest = append(r.covered, ranges.Range{From: offset, To: offset}), true, None
			if g.Shape(i).Word == evidence.Stored {
				highest = i
			}
		case evidence.Commit:
			if r.Commits = append(r.Commits, i); highest != None && offset < g.Offset(highest) {
				r.Backward = append(r.Backward, Pair{highest, i})
			} else {
				highest = i
			}
		case evidence.Gone:
			r.absent.Add(g.RecordsOf(i))
		case evidence.Emit, evidence.Fetch:
			if !reading {
				r.covered, reading = append(r.covered, ranges.Range{From: offset, To: offset}), true
			}
			come := &r.covered[len(r.covered)-1]
			if op == evidence.Fetch {
				r.absent.Add(ranges.Range{From: come.To, To: offset})
			}
			come.To = max(come.To, g.RecordsOf(i).To)
		}
	}
}

// finishedBy labels each record that a reader finished with its first commit after that.
func (g *Graph) finishedBy(r *Reader) ranges.Set {
	var finished ranges.List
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
