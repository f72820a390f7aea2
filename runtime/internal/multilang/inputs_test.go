package multilang

import (
	"strconv"
	"testing"
	"time"
)

func TestOnlyTheChildsOwnFaultIsAStray(t *testing.T) {
	in := newInputs(time.Second)
	answer := func(id string) string {
		h, stray := in.recall(id, true)
		if h != nil {
			h.answered.Store(true)
		}
		return stray
	}
	issue := func(kind int, h *handed) string { return strconv.FormatInt(in.issue(kind, h), 10) }
	lapsed := issue(tupleID, &handed{at: time.Now().Add(-time.Hour)})
	early, tick, heartbeat := issue(tupleID, &handed{at: time.Now()}), issue(tickID, nil), issue(heartbeatID, nil)
	answer(early)
	for range answeredKept {
		answer(issue(tupleID, &handed{at: time.Now()}))
	}
	for _, c := range [][2]string{
		{lapsed, ""}, {lapsed, "a tuple that it had already answered"}, {early, "a tuple that it had already answered"},
		{tick, ""}, {tick, ""}, {heartbeat, "a heartbeat"}, {"-1", `the id "-1", which it was never given`},
	} {
		if got := answer(c[0]); got != c[1] {
			t.Errorf("an answer to %s names %q, want %q", c[0], got, c[1])
		}
	}
}
