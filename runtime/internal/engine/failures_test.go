package engine

import (
	"strconv"
	"testing"
)

func TestForgottenFailuresTakeNoRoomAndHoldTheCheckpoint(t *testing.T) {
	failed := failures{uniqueIDs: true}
	var open ledger
	open.init()
	done := &message{id: "done"}
	open.open(done)
	open.close(done)
	for n := range 2 * failuresKept {
		m := &message{id: strconv.Itoa(n)}
		open.open(m)
		added, forgotten := failed.add(m, 1)
		if failed.heard(added); forgotten != nil {
			open.leaveOpen(forgotten)
		}
	}
	entries := 0
	for m := open.ring.later; m != &open.ring; m = m.later {
		entries++
	}
	if most := max(entries, failed.all.Len(), len(failed.byIdentity), len(failed.heardByID)); most > failuresKept+2 {
		t.Errorf("%d messages are kept", most)
	}
	for failed.all.Len() > 0 {
		open.close(failed.take(failed.all.Front().Value.(*failure)))
	}
	if got := open.doneThrough(); got != "done" {
		t.Errorf("the checkpoint moved to %q, past a message that was never replayed", got)
	}
}
