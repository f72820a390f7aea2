package core

import "time"

// cohortsPerTimeout bounds how much longer than the timeout an untracked tuple is held.
const cohortsPerTimeout = 8

// holdings are a bolt's unanswered tuples that are younger than the timeout. They
// keep the run from ending. An older one can still be answered.
type holdings struct {
	timeout int64
	// tracked is the head of a ring of the tuples in some tree, oldest first.
	tracked holding
	inRing  int
	// Tuples in no tree are only counted: nothing bounds their number, and many
	// bolts never answer them.
	cohorts []*cohort
}

type cohort struct {
	first, last int64 // times of transfer
	unanswered  int
}

// holding is a tuple's place in its owner's holdings: in the ring, or in a cohort.
type holding struct {
	tuple          *Tuple
	earlier, later *holding
	cohort         *cohort
	since          int64 // its transfer, or the last extension of its timeout
}

func (h *holdings) init(timeout time.Duration) {
	h.timeout, h.tracked.earlier, h.tracked.later = int64(timeout), &h.tracked, &h.tracked
}

func (h *holdings) add(in *Tuple, now int64) {
	h.forgetExpired(now)
	if len(in.anchor.Trees) > 0 {
		place := &holding{tuple: in, earlier: h.tracked.earlier, later: &h.tracked, since: now}
		in.holding, place.earlier.later, h.tracked.earlier = place, place, place
		h.inRing++
		return
	}
	if n := len(h.cohorts); n == 0 || h.timeout > 0 && now-h.cohorts[n-1].first > h.timeout/cohortsPerTimeout {
		h.cohorts = append(h.cohorts, &cohort{first: now})
	}
	newest := h.cohorts[len(h.cohorts)-1]
	newest.last, in.holding = max(newest.last, now), &holding{cohort: newest}
	newest.unanswered++
}

func (h *holdings) remove(in *Tuple) {
	switch place := in.holding; {
	case place == nil:
		return
	case place.cohort != nil:
		place.cohort.unanswered--
	default:
		place.earlier.later, place.later.earlier = place.later, place.earlier
		h.inRing--
	}
	in.holding = nil
}

// oldestTracked returns nil if there is none.
func (h *holdings) oldestTracked() *Tuple { return h.tracked.later.tuple }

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
	for in := h.oldestTracked(); in != nil && now-in.holding.since > h.timeout; in = h.oldestTracked() {
		h.remove(in)
	}
	for len(h.cohorts) > 0 && now-h.cohorts[0].last > h.timeout {
		h.cohorts = h.cohorts[1:]
	}
}
