package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/words"
	"github.com/stormproof/stormproof/internal/plain"
)

var taskErrors = Rule{
	ID: "task-errors", Unit: "error",
	Text: "a task's code panicked, or its child process died",
	check: func(p *pass) {
		for i := range p.Each(evidence.Error) {
			p.report(present, func() Finding { return found(spans(i), "%s had an error: %s", p.At(i), words.Quoted(p.TextOf(i))) })
		}
	},
}

var crashed = Rule{
	ID: "crashed", Unit: "process",
	Text: "died without stopping; what was recorded until then is all here",
	check: func(p *pass) {
		for _, process := range p.Processes {
			if process.State == evidence.Lost {
				p.report(present, func() Finding {
					return found(spans(process.Start), "%s died after recording %s", process.Name(), plain.Count(process.Spans, "span"))
				})
			}
		}
	},
}

var aborted = Rule{
	ID: "aborted", Unit: "process",
	Text: "stopped with work in flight",
	check: func(p *pass) {
		for _, process := range p.Processes {
			if process.Ended == evidence.Aborted {
				p.report(present, func() Finding { return found(spans(process.Stop), "%s aborted", process.Name()) })
			}
		}
	},
}

var movedState = Rule{
	ID: "moved-state", Unit: "task",
	Text: "got keyed tuples in two processes, so state kept in memory is split",
	check: func(p *pass) {
		seen := make([]bool, p.Places.Len())
		// firsts has the first keyed transfer of each task in each process.
		firsts := map[int64][]int32{}
		var moved []int64
		for i, shape := range p.Each(evidence.Transfer) {
			if seen[shape.Place] {
				continue
			}
			if leg := p.LegOf(p.CopyAt(i)); leg != nil && leg.Subscription != nil && leg.Subscription.Grouping == evidence.Fields {
				seen[shape.Place] = true
				if firsts[shape.Task] = append(firsts[shape.Task], i); len(firsts[shape.Task]) == 2 {
					moved = append(moved, shape.Task)
				}
			}
		}
		slices.Sort(moved)
		for _, task := range moved {
			one, other := firsts[task][0], firsts[task][1]
			p.report(present, func() Finding {
				return found(spans(one, other), "%s got tuples on %s and on %s", p.Task(task), p.Recorder(one), p.Recorder(other))
			})
		}
	},
}
