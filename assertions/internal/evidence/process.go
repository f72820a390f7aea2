package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// State says how much of a process's history the evidence holds.
type State string

// The states.
const (
	Whole      State = "whole"
	Lost       State = "lost"
	Incomplete State = "incomplete"
)

// Process is one start of a worker or a launcher. The Process with an empty ID
// holds the spans that name none.
type Process struct {
	ID, Worker string
	Spans      int
	// Version and Topology are those of its start. The limits in a Topology may differ between processes.
	Version  int64
	Topology *Topology
	// Start and Stop are spans, or None.
	Start, Stop int32
	// Ended is the reason of Stop.
	Ended Word
	// Assigns are the assign spans, in order.
	Assigns []int32
	// State is set by Run.Weigh.
	State State

	arrivals columns
	// lastArrived is the highest number among those.
	lastArrived int64
	// shapes gives the position in Run.Shapes for each shape's key.
	shapes map[string]int32

	// Reached is the time of its last span before any gap, or 0.
	Reached int64

	// Earlier windows have gone through its spans up to number through. They retired some, and roles has those of the rest.
	through int64
	retired int
	roles   []Role
	// After those, so many follow without a gap.
	unbroken, horizon int32
	// absentBefore and gapsBefore are of the spans that nobody waits for any longer.
	absentBefore int64
	gapsBefore   []gap

	// first is the position of its first span in the window, which holds so many. seqs has their numbers, unless those count from 1.
	first, held int32
	seqs        flat.List[int64]
	lastSeq     int64
	// absent counts the numbers below lastSeq that no span has, and gaps holds the first few runs of them.
	absent int64
	gaps   []gap

	malformed, setAside, sharedSeqs, cutEmits int
	sharesIDs, startedTwice                   bool
	// firstSpans has the ids of its starts that are span 1.
	firstSpans []uint64
	files      journalFiles
	// reapedAt is the highest last number that a reap gives, if reaped.
	reaped       bool
	reapedAt     int64
	sharesWorker bool
	// namedIn is the first attribute that names it, and beginningOf a process whose id begins with its own.
	namedIn                 string
	beginningOf, unitedWith *Process
	listsPeers              bool
}

type gap struct{ first, last int64 }

const gapsShown = 4

// EndedCleanly reports whether the process stopped with nothing in flight.
func (p *Process) EndedCleanly() bool { return p.Ended == Finished || p.Ended == Drained }

// Unbroken reports whether every span of the process is here, up to the last that is.
func (p *Process) Unbroken() bool {
	return p.Start != None && p.absent == 0 && p.malformed+p.setAside+p.sharedSeqs == 0 && !p.sharesIDs && !p.startedTwice
}

// SawEnd reports whether the run ended with the process's stop.
func (p *Process) SawEnd() bool { return p.EndedCleanly() || p.Ended == Aborted }

// Name returns what people know the process by: the worker's name if no other
// process has it, and else one that holds the process's id.
func (p *Process) Name() string {
	switch {
	case p == nil:
		return "no worker"
	case p.Worker == "", p.sharesWorker && strings.HasPrefix(p.ID, p.Worker):
		return cmp.Or(p.ID, "an unnamed process")
	case p.sharesWorker:
		return p.Worker + "/" + p.ID
	}
	return p.Worker
}

func (p *Process) advanceTo(seq int64) {
	if seq-1 > p.lastSeq {
		p.absent += seq - 1 - p.lastSeq
		if len(p.gaps) <= gapsShown {
			p.gaps = append(p.gaps, gap{p.lastSeq + 1, seq - 1})
		}
	}
	p.lastSeq = seq
}

func (r *Run) process(id string) *Process {
	p := r.processes[id]
	if p == nil {
		p = &Process{ID: id, Start: None, Stop: None, shapes: map[string]int32{}}
		r.processes[p.ID] = p
	}
	return p
}

func (r *Run) listProcesses() {
	r.Processes = slices.SortedFunc(maps.Values(r.processes), func(a, b *Process) int { return cmp.Compare(a.ID, b.ID) })
	starts := map[string]int{}
	for _, p := range r.Processes {
		starts[p.Worker]++
	}
	for _, p := range r.Processes {
		p.sharesWorker = starts[p.Worker] > 1
	}
}

// AssignmentAt returns the assignment of span i, or nil if no assign is before it.
func (r *Run) AssignmentAt(i int32) *Assignment {
	if assign := r.AssignBefore(i); assign != None {
		return r.Shape(assign).assignment
	}
	return nil
}

// AssignBefore returns the assign span that is in force at span i, or None.
func (r *Run) AssignBefore(i int32) int32 {
	assigns := r.Shape(i).Process.Assigns
	if last := len(assigns) - 1; last >= 0 && assigns[last] <= i {
		return assigns[last]
	}
	after, _ := slices.BinarySearch(assigns, i+1)
	if after == 0 {
		return None
	}
	return assigns[after-1]
}

// Cursor finds the assignments of spans that come in order, with a look-up only where one changes. The zero Cursor is ready.
type Cursor struct {
	assignment *Assignment
	until      int32
}

// At is [Run.AssignmentAt].
func (c *Cursor) At(r *Run, i int32) *Assignment {
	if i >= c.until {
		c.move(r, i)
	}
	return c.assignment
}

func (c *Cursor) move(r *Run, i int32) {
	p := r.Shape(i).Process
	c.assignment, c.until = r.AssignmentAt(i), p.End()
	if next, _ := slices.BinarySearch(p.Assigns, i+1); next < len(p.Assigns) {
		c.until = p.Assigns[next]
	}
}
