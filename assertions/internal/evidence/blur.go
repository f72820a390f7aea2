package evidence

import (
	"slices"
	"time"
)

// Blur is a way in which judging in windows has cost evidence. It is a sentence.
type Blur string

// The blurs.
const (
	BlurLate      Blur = "A span came after its tree had been judged and let go."
	BlurClash     Blur = "A span has the number or the ids of another, which had been judged and let go."
	BlurOldNumber Blur = "A span came with a number so old that it cannot be told whether it came before."
	BlurOldCause  Blur = "A span's cause is not here, and may have been judged and let go long before."
	BlurRegrouped Blur = "Spans that came late show that earlier ones, which had been judged and let go, were taken wrongly."
	BlurReplay    Blur = "A message came again after it had been judged and let go, and its attempts cannot be compared."
	BlurOldOffset Blur = "A reader went back to records that had been judged, let go and forgotten."
	BlurAnswer    Blur = "A bolt began to answer after copies that it never answered had been taken for done and let go."
	BlurOverflow  Blur = "More spans were waiting for others than can be held, and were let go."
)

// Blur makes the evidence incomplete for good.
func (r *Run) Blur(why Blur) {
	if !slices.Contains(r.blurs, why) {
		r.blurs = append(r.blurs, why)
	}
}

// Blurred reports whether one window over all spans might have decided more.
func (r *Run) Blurred() bool { return len(r.blurs) > 0 }

// Shaken reports whether even what earlier windows found in spans that were present may be wrong.
func (r *Run) Shaken() bool {
	has := func(blur Blur) bool { return slices.Contains(r.blurs, blur) }
	return has(BlurClash) || has(BlurRegrouped) || has(BlurOverflow) && has(BlurOldCause)
}

// Ended reports whether someone saw the run end, and each process is here up to its stop or its death.
func (r *Run) Ended() bool {
	return slices.ContainsFunc(r.Processes, (*Process).SawEnd) &&
		!slices.ContainsFunc(r.Processes, func(p *Process) bool {
			return p.absent > p.absentBefore || p.Stop == None && (!p.reaped || p.reapedAt > p.lastSeq)
		})
}

// Marked reports whether some process has recorded a mark, as only one does that shows its progress.
func (r *Run) Marked() bool {
	return slices.ContainsFunc(r.Shapes, func(s *Shape) bool { return s.Op == Mark })
}

// Running reports whether nothing is amiss with a process that more of its spans would not mend.
func (p *Process) Running() bool {
	return !p.Over() && p.malformed+p.setAside+p.sharedSeqs+p.cutEmits == 0 && !p.sharesIDs && !p.startedTwice &&
		p.absentBefore == 0 && len(p.files.blanks) == 0 && (!p.reaped || p.reapedAt >= p.lastSeq)
}

// SoundSoFar reports whether nothing is missing that more spans would not bring.
func (r *Run) SoundSoFar() bool {
	return !r.Blurred() && len(r.blanks) == 0 && r.SharedID == "" && !slices.ContainsFunc(r.Processes, func(p *Process) bool { return !p.Over() && !p.Running() })
}

// Cut returns a time such that the causes of all spans up to it are here, if clocks differ by less than margin, or
// else 0. It also returns the process that holds it back, if one does.
func (r *Run) Cut(margin time.Duration) (cut int64, slowest *Process) {
	if r.Topology == nil || r.NamesNobody() {
		return 0, nil
	}
	served := map[int64]bool{}
	for _, p := range r.Processes {
		if !p.Over() && (slowest == nil || p.Reached < slowest.Reached) {
			slowest = p
		}
		if n := len(p.Assigns); n > 0 && (!p.Over() || p.SawEnd()) {
			for _, task := range r.AssignmentAt(p.Assigns[n-1]).Tasks(p) {
				served[task] = true
			}
		}
	}
	// A task that nobody has may be with a process of which nothing is here yet.
	if slowest == nil || slowest.Reached == 0 || !r.IsConsumer() && len(served) < len(r.Topology.byTask) {
		return 0, slowest
	}
	return slowest.Reached - int64(margin), slowest
}
