package core

import "time"

// cohortsPerTimeout bounds how much longer than the timeout an untracked tuple is held.
const cohortsPerTimeout = 8

// holdings are a bolt's unanswered tuples that are younger than the timeout. They
// keep the run from ending. An older one can still be answered.
type holdings struct {
	timeout int64
	// tracked is the head of a ring of the tuples in some tree, oldest first.
	tracked Tuple
	inRing  int
	// Tuples in no tree are only counted: nothing bounds their number, and many
	// bolts never answer them.
	cohorts []*cohort
}

type cohort struct {
	first, last int64 // times of transfer
	unanswered  int
}

// holding is a tuple's place in its owner's holdings.
type holding struct {
	earlier, later *Tuple
	cohort         *cohort
	since          int64 // its transfer, or the last extension of its timeout
}

func (h *holdings) init(timeout time.Duration) {
	h.timeout, h.tracked.earlier, h.tracked.later = int64(timeout), &h.tracked, &h.tracked
}

func (h *holdings) add(in *Tuple, now int64) {
	in.since = now
	h.forgetExpired(now)
	if len(in.anchor.Trees) > 0 {
		in.earlier, in.later = h.tracked.earlier, &h.tracked
		in.earlier.later, h.tracked.earlier = in, in
		h.inRing++
		return
	}
	if n := len(h.cohorts); n == 0 || h.timeout > 0 && now-h.cohorts[n-1].first > h.timeout/cohortsPerTimeout {
		h.cohorts = append(h.cohorts, &cohort{first: now})
	}
	in.cohort = h.cohorts[len(h.cohorts)-1]
	in.cohort.last = now
	in.cohort.unanswered++
}

func (h *holdings) remove(in *Tuple) {
	if in.later != nil {
		in.earlier.later, in.later.earlier = in.later, in.earlier
		h.inRing--
	} else if in.cohort != nil {
		in.cohort.unanswered--
	}
	in.holding = holding{}
}

func (h *holdings) oldestTracked() *Tuple {
	if h.tracked.later == &h.tracked {
		return nil
	}
	return h.tracked.later
}

func (h *holdings) count(now int64) int {
	h.forgetExpired(now)
	count := h.inRing
	for _, c := range h.cohorts {
		count += c.unanswered
	}
	return count
}

func (h *holdings) forgetExpired(now int64) {
	if h.timeout == 0 {
		return
	}
	for in := h.oldestTracked(); in != nil && now-in.since > h.timeout; in = h.oldestTracked() {
		h.remove(in)
	}
	for len(h.cohorts) > 0 && now-h.cohorts[0].last > h.timeout {
		h.cohorts = h.cohorts[1:]
	}
}
