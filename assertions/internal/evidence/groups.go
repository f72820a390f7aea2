package evidence

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/flat"
	"github.com/stormproof/stormproof/internal/plain"
)

// Processes that do not name each other are not one run, whatever its id.

// leader returns the process that stands for all those united with p.
func (p *Process) leader() *Process {
	for p.unitedWith != nil {
		p.unitedWith, p = cmp.Or(p.unitedWith.unitedWith, p.unitedWith), p.unitedWith
	}
	return p
}

func (p *Process) unite(other *Process) {
	if a, b := p.leader(), other.leader(); a != b {
		a.unitedWith = b
	}
}

// group is the processes of one run.
type group struct {
	members []*Process
	began   int64
	// works is set when one of them adopted an assignment, and ended when one saw the run end.
	works, ended bool
}

// groups returns the groups that work, the earliest first, and the processes in none of them.
func (r *Run) groups() (working []*group, idle []*Process) {
	byLeader := map[*Process]*group{}
	for _, p := range r.Processes {
		g := byLeader[p.leader()]
		if g == nil {
			g = &group{began: NoTime}
			byLeader[p.leader()], working = g, append(working, g)
		}
		g.members, g.ended = append(g.members, p), g.ended || p.SawEnd()
		if p.Start != None && len(p.Assigns) > 0 {
			g.works, g.began = true, min(g.began, r.End(p.Start))
		}
	}
	for _, g := range working {
		if !g.works {
			idle = append(idle, g.members...)
		}
	}
	working = slices.DeleteFunc(working, func(g *group) bool { return !g.works })
	slices.SortStableFunc(working, func(a, b *group) int { return cmp.Compare(a.began, b.began) })
	return working, idle
}

// IsOne reports whether the processes that are here so far name each other.
func (r *Run) IsOne() bool {
	working, _ := r.groups()
	if len(working) > 1 {
		r.uniteByParents()
		working, _ = r.groups()
	}
	return len(working) < 2
}

// apart returns the runs that share r's id, which is mostly just r.
func (r *Run) apart() []*Run {
	if r.IsOne() {
		return []*Run{r}
	}
	working, _ := r.groups()
	r.uniteNameless(working)
	working, idle := r.groups()
	if len(working) > 1 && r.Windowed() {
		r.Blur(BlurRegrouped)
	}
	if len(working) < 2 || r.Windowed() {
		return []*Run{r}
	}
	working[0].members = append(working[0].members, idle...)
	parts := make([]*Run, len(working))
	for n, g := range working {
		parts[n] = r.extract(g.members)
	}
	for n, part := range parts {
		part.Arrange()
		var ids []string
		for _, p := range part.Processes {
			ids = append(ids, p.ID)
		}
		part.SharedID = fmt.Sprintf("The run's id is shared by %d groups of processes that do not name each other, so each is judged apart and none can pass. This is group %d: %s.",
			len(parts), n+1, plain.List(ids))
	}
	return parts
}

func (r *Run) uniteByParents() {
	for i, parent := range r.parents {
		if parent != None {
			r.Shape(int32(i)).Process.unite(r.Shape(parent).Process)
		}
	}
}

// uniteNameless stands in for the names that version 1 did not record.
func (r *Run) uniteNameless(working []*group) {
	var onStorm *Process
	for _, p := range r.Processes {
		switch {
		case p.Version == 1 && r.Lacking(LacksRouting):
			onStorm = cmp.Or(onStorm, p)
			p.unite(onStorm)
		case p.Start != None && p.Stop != None && len(p.Assigns) == 0 && !p.listsPeers && p.namedIn == "":
			// A launcher shares its workers' clock. Those that began in its time are its own, until the run has ended.
			for _, g := range working {
				if r.End(p.Start) <= g.began && g.began <= r.End(p.Stop) {
					if p.unite(g.members[0]); g.ended {
						break
					}
				}
			}
		}
	}
}

// extract makes a run of some processes' spans, as if only those had arrived.
func (r *Run) extract(members []*Process) *Run {
	part := &Run{ID: r.ID, processes: map[string]*Process{}, traces: r.traces, texts: r.texts, links: r.links, offsets: r.offsets, values: r.values}
	for _, old := range members {
		if old.Spans == 0 {
			continue
		}
		p := part.process(old.ID)
		for i := old.first; i < old.first+old.held; i++ {
			shape := *r.Shape(i)
			from, to := &r.spans, &p.arrivals
			for _, column := range [][2]*flat.List[uint64]{{&from.id, &to.id}, {&from.parentID, &to.parentID}, {&from.value, &to.value}} {
				column[1].Append(*column[0].At(i))
			}
			for _, column := range [][2]*flat.List[int32]{{&from.text, &to.text}, {&from.trace, &to.trace}, {&from.extra, &to.extra}} {
				column[1].Append(*column[0].At(i))
			}
			to.end.Append(r.End(i))
			to.seq.Append(r.Seq(i))
			to.shape.Append(part.adoptShape(p, &draftedShape{Shape: &shape, hasTask: shape.Place != None}))
			to.rest.Append(i) // twins are gone, so no two of these are equal
		}
	}
	return part
}
