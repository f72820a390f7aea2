package evidence

import (
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// A long run is judged in windows. Each has the spans that came since the last, and those that the last one kept.

// Role is what a span is kept for.
type Role uint8

// The roles. All but the first are of spans that were judged.
const (
	Unjudged Role = iota
	// Context is needed to judge others.
	Context
	// Shown is of a tree that a finding or the report shows.
	Shown
	// Retired is for [Run.Next]: the span is not kept.
	Retired
)

// Roles returns those that the spans have now.
func (r *Run) Roles() []Role {
	if r.roles == nil {
		return make([]Role, r.Len())
	}
	return r.roles
}

// Handle names a span in any window.
type Handle struct {
	process *Process
	seq     int64
}

// HandleOf returns that of span i.
func (r *Run) HandleOf(i int32) Handle { return Handle{r.Shape(i).Process, r.Seq(i)} }

// Find returns a span's position, or None if it was not kept.
func (r *Run) Find(h Handle) int32 {
	if p := h.process; p != nil {
		if at := p.first + p.search(r, h.seq); at < p.first+p.held && r.Seq(at) == h.seq {
			return at
		}
	}
	return None
}

// search returns how many of the process's spans in the window have a lower number.
func (p *Process) search(r *Run, seq int64) int32 {
	low, high := int32(0), p.held
	for low < high {
		if middle := low + (high-low)/2; r.Seq(p.first+middle) < seq {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// Windowed reports whether an earlier window has judged some spans.
func (r *Run) Windowed() bool { return r.roles != nil }

// RoleOf returns the role of span i.
func (r *Run) RoleOf(i int32) Role {
	if r.roles == nil {
		return Unjudged
	}
	return r.roles[i]
}

// First returns the position of the process's first span in the window.
func (p *Process) First() int32 { return p.first }

// Unread returns that of the first which no earlier window has gone through.
func (p *Process) Unread() int32 { return p.first + int32(len(p.roles)) }

// Horizon returns that up to which this window goes, once [Run.FindHorizons] has been called.
func (p *Process) Horizon() int32 { return p.horizon }

// End returns that after its last.
func (p *Process) End() int32 { return p.first + p.held }

// Reaches reports whether no span of the process is missing before one.
func (p *Process) Reaches(span int32) bool { return span < p.Unread()+p.unbroken }

// Over reports whether all that the process will ever record is here.
func (p *Process) Over() bool { return p.State == Whole || p.State == Lost }

// graceTime is how long a span stays in the window in any case, so that a second answer still meets the first.
const graceTime = 2 * time.Second

// FindHorizons stops each process's horizon before the first span that cannot be judged yet, and before its
// newest, of which all processes together spare at most grace. A span whose cause is absent is such, unless settled says so.
func (r *Run) FindHorizons(grace int, settled func(span int32) bool) {
	if !r.Windowed() {
		r.hashAll()
	}
	running := 0
	for _, p := range r.Processes {
		if !p.Over() {
			running++
		}
	}
	for _, p := range r.Processes {
		from := p.Unread()
		end := from + p.unbroken
		for spared := 0; !p.Over() && end > from && spared < grace/running && r.End(end-1) > p.Reached-int64(graceTime); spared++ {
			end--
		}
		for p.horizon = from; p.horizon < end && r.canBeJudged(p.horizon, settled); {
			p.horizon++
		}
	}
}

func (r *Run) canBeJudged(i int32, settled func(int32) bool) bool {
	switch op := r.ops[i]; {
	case op == Skipped:
		return false
	case op == Drop && r.Shape(i).Word == Stopped && !r.Shape(i).Process.Over(): // its stop will tell whether that is true
		return false
	case op == Emit:
		for ref, anchor := range r.Anchors(i) {
			if anchor == None && ref.Exists() {
				return r.afterRetired[i] || settled(i)
			}
		}
	case needsParent(op) && r.Parent(i) == None:
		return r.afterRetired[i] || settled(i)
	}
	return true
}

func needsParent(op Op) bool { return Transfer <= op && op <= GiveUp || op == Apply }

// GiveUpWaiting puts each horizon past all that is here, gaps and all.
func (r *Run) GiveUpWaiting() {
	for _, p := range r.Processes {
		p.horizon, p.absentBefore, p.gapsBefore = p.first+p.held, p.absent, p.gaps
	}
}

// measureProgress finds how far each process's spans are here without a gap.
func (r *Run) measureProgress() {
	for _, p := range r.Processes {
		from, end := p.Unread(), p.End()
		if p.horizon, p.unbroken = from, end-from; p.absent > p.absentBefore || p.sharedSeqs > 0 || end > from && r.Seq(from) <= p.through {
			for p.unbroken = 0; from+p.unbroken < end && r.Seq(from+p.unbroken) == p.through+int64(p.unbroken)+1 && !r.sharesSeq[from+p.unbroken]; {
				p.unbroken++
			}
		}
		if last := from + p.unbroken - 1; last >= from && r.End(last) != NoTime {
			p.Reached = max(p.Reached, r.End(last))
		}
	}
}

// Next begins the next window. roles has one for each span, which is Unjudged from its process's horizon on.
func (r *Run) Next(roles []Role) {
	r.remember()
	next := mover{from: r, traces: slices.Repeat([]int32{None}, int(r.traces.Len())), texts: slices.Repeat([]int32{None}, int(r.texts.Len())), values: map[Ref]int32{}}
	some, order := make([]span, 0, 256), []int32{}
	for _, p := range r.Processes {
		var keptRoles []Role
		for i := p.first; i < p.End(); i++ {
			if roles[i] == Retired {
				p.retired++
			} else if some = append(some, next.move(i)); i < p.horizon {
				keptRoles = append(keptRoles, roles[i])
			}
			if len(some) == cap(some) || i == p.End()-1 {
				order = inOrder(order, len(some))
				p.arrivals.add(some, order, r.pools)
				some = some[:0]
			}
		}
		if from := p.Unread(); p.horizon > from {
			p.through = r.Seq(p.horizon - 1)
		}
		p.roles = keptRoles
	}
	texts := r.texts
	r.traces, r.texts, r.links, r.offsets, r.values = next.newTraces, flat.Texts{}, next.links, next.offsets, next.values
	r.texts.AddAll(nil, int32(len(next.oldTexts)), func(i int32) []byte { return texts.At(next.oldTexts[i]) })
	r.forgetArrangement()
}

func (r *Run) forgetArrangement() {
	r.Kept = 0
	r.pools.recycle(&r.spans, r.Processes)
	for _, p := range r.Processes {
		r.Kept += int(p.arrivals.seq.Len())
		p.Start, p.Stop, p.Ended, p.Assigns, p.State, p.firstSpans = None, None, "", nil, "", nil
		p.malformed, p.setAside, p.sharedSeqs, p.cutEmits, p.sharesIDs = 0, 0, 0, 0, false
	}
	r.Fresh, r.parents, r.shapeOf = 0, nil, nil
	r.Flaws, r.LeavesLast, r.Missing, r.wants, r.ops, r.roles, r.sharesSeq, r.linked, r.afterRetired = nil, nil, nil, nil, nil, nil, nil, nil, nil
	r.JournalUnseen = false
}

// mover gives the spans that are kept their positions among the next window's traces, texts, links and offsets.
type mover struct {
	from          *Run
	traces, texts []int32
	oldTexts      []int32
	newTraces     flat.Set[[16]byte]
	links         flat.List[Ref]
	offsets       flat.List[int64]
	values        map[Ref]int32
}

func (m *mover) trace(old int32) int32 {
	if m.traces[old] == None {
		m.traces[old], _ = m.newTraces.Add(m.from.traces.At(old))
	}
	return m.traces[old]
}

func (m *mover) text(old int32) int32 {
	if old != None && m.texts[old] == None {
		m.texts[old], m.oldTexts = int32(len(m.oldTexts)), append(m.oldTexts, old)
	}
	if old == None {
		return None
	}
	return m.texts[old]
}

func (m *mover) move(i int32) span {
	r := m.from
	s, shape := r.spanAt(i), r.Shape(i)
	old := Ref{s.id, uint64(s.trace)}
	s.trace, s.text = m.trace(s.trace), m.text(s.text)
	if text, recorded := r.values[old]; recorded {
		m.values[Ref{s.id, uint64(s.trace)}] = m.text(text)
	}
	switch first := s.extra; {
	case shape.links > 0:
		s.extra = m.links.Len()
		for n := range shape.links {
			link := *r.links.At(first + n)
			m.links.Append(Ref{link.id, uint64(m.trace(int32(link.trace)))})
		}
	case shape.hasOffset:
		s.extra = m.offsets.Append(*r.offsets.At(first))
	}
	return s
}

// Held returns the number up to which a process's spans have been gone through, and the numbers of those among them that are kept.
// It is called between windows.
func (r *Run) Held(process string) (through int64, kept []int64, known bool) {
	p := r.processes[process]
	if p == nil {
		return 0, nil, false
	}
	for i := range int32(len(p.roles)) {
		kept = append(kept, *p.arrivals.seq.At(i))
	}
	return p.through, kept, true
}
