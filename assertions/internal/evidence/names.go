package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/contract"
)

// readNames finds the processes that spans name, which may have no span themselves.
func (r *Run) readNames() {
	for i := range r.spansLike(func(s *Shape) bool { return s.Op == Start || s.Op == Assign || s.Op == Reap || s.Op == Stop }) {
		shape := r.Shape(i)
		p := shape.Process
		for _, peer := range shape.peers {
			r.mention(p, peer, contract.AttrPeers)
		}
		p.listsPeers = p.listsPeers || shape.hasPeers
		switch shape.Op {
		case Start:
			if r.Seq(i) == 1 {
				p.firstSpans = append(p.firstSpans, r.IDOf(i))
			}
			if shape.start.joined != "" {
				r.mention(p, shape.start.joined, contract.AttrJoined)
			}
		case Assign:
			shape.assignment.bind(r, p)
		case Reap:
			dead := r.mention(p, r.TextOf(i), contract.AttrProcess)
			dead.reaped, dead.reapedAt = true, max(dead.reapedAt, int64(r.Value(i)))
		}
	}
	r.listProcesses()
	r.setAsideMisnamed()
}

// mention returns the process that another names in an attribute.
func (r *Run) mention(by *Process, id, attribute string) *Process {
	p := r.process(id)
	p.namedIn = cmp.Or(p.namedIn, attribute)
	p.unite(by)
	return p
}

// setAsideMisnamed skips the spans of two processes under one id, and of one under
// two: either would put tuples in the wrong place.
func (r *Run) setAsideMisnamed() {
	for n, p := range r.Processes {
		p.startedTwice = len(slices.Compact(p.firstSpans)) > 1
		if n+1 < len(r.Processes) && strings.HasPrefix(r.Processes[n+1].ID, p.ID) {
			p.beginningOf = r.Processes[n+1]
		}
		cut := p.beginningOf != nil && p.namedIn == "" && (p.firstSpans == nil || p.beginningOf.firstSpans == nil)
		for i := p.first; (cut || p.startedTwice) && i < p.first+p.held; i++ {
			if cut && r.ops[i] != Skipped {
				r.setAside(i, Want{Cut, contract.AttrInstance})
			}
			r.ops[i] = Skipped
		}
	}
}

// NamesNobody reports whether a journal could be left out without any other naming its process.
func (r *Run) NamesNobody() bool {
	return r.Lacking(LacksRouting) && !slices.ContainsFunc(r.Processes, func(p *Process) bool { return p.listsPeers })
}
