package rules

import (
	"cmp"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// checkMemories is state-kept for the bolts that keep state of their own, which is taken to be in memory.
func (p *pass) checkMemories() {
	work := p.firstWork()
	for _, bolt := range p.Topology.Components {
		for _, task := range bolt.Tasks {
			if len(work[task]) > 0 && !p.Closing() {
				p.checkMemory(task, work[task])
			}
		}
	}
}

// firstWork returns, for each task, the first span in each process that shows work which nobody would replay.
func (p *pass) firstWork() map[int64][]int32 {
	firsts := slices.Repeat([]int32{none}, int(p.Places.Len()))
	for c := range p.Copies() {
		bolt, work := p.Handler(c), c.Transfer
		if !bolt.HasOwnState() || p.EmitOf(c).InTree && !p.Acked(c) {
			continue
		}
		if p.EmitOf(c).InTree {
			work = c.Answer
		}
		if first := &firsts[p.Shape(work).Place]; *first == none || work < *first {
			*first = work
		}
		if !bolt.HasKeyedState() { // or it is counted already
			p.Checked++
		}
	}
	work := map[int64][]int32{}
	for _, first := range slices.SortedFunc(slices.Values(spans(firsts...)), func(a, b int32) int { return cmp.Or(cmp.Compare(p.End(a), p.End(b)), cmp.Compare(a, b)) }) {
		work[p.Shape(first).Task] = append(work[p.Shape(first).Task], first)
	}
	return work
}

func (p *pass) checkMemory(task int64, work []int32) {
	first := work[0]
	process := p.Shape(first).Process
	forgot := func(on basis, shownBy int32, how string) {
		p.report(on, func() Finding {
			return found(spans(shownBy, first), "%s keeps its own state, and had done work on %s when %s%s",
				p.Task(task), process.Name(), how, p.keyedStateWould("survive that")).by(Bolt)
		})
	}
	ending := "that worker crashed"
	if process.Ended == evidence.Left {
		ending = "that worker left"
	}
	switch restart := p.RestartBetween(first, p.Len()); {
	case restart != none:
		forgot(present, restart, "it was restarted")
	case p.DisruptedAfter(first):
		forgot(present, p.takenAway(first), "it was moved")
	case len(work) > 1:
		forgot(present, work[1], "it went on from nothing on "+p.Recorder(work[1]))
	case !p.ForgetsAfter(first):
	case p.lastHome(task, process) != none:
		forgot(dagger, p.lastHome(task, process), ending+", and the run went on")
	default:
		forgot(basis{doubt: DoubtOwnState}, none, ending+", and it did not run again")
	}
}

// takenAway returns the first assign after a span that withholds its task, or none.
func (p *pass) takenAway(span int32) int32 {
	shape := p.Shape(span)
	for _, assign := range shape.Process.Assigns {
		if assign > span && p.AssignmentAt(assign).Host(shape.Task) != shape.Process {
			return assign
		}
	}
	return none
}

// lastHome returns an assign under which the run ended, and which has a task in another process than gone, or none.
func (p *pass) lastHome(task int64, gone *evidence.Process) int32 {
	for _, process := range p.Processes {
		if process.SawEnd() {
			if host := p.AssignmentAt(process.Stop).Host(task); host != nil && host != gone {
				return p.AssignBefore(process.Stop)
			}
		}
	}
	return none
}

// keyedStateWould is advice that Storm's users could not take.
func (p *pass) keyedStateWould(help string) string {
	if p.Lacking(evidence.LacksRouting) {
		return ""
	}
	return ". Keyed state (docs/state.md) would " + help
}
