package core

import (
	"strconv"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/layout"
)

func TestForgottenFailuresTakeNoRoomAndHoldTheCheckpoint(t *testing.T) {
	c := &SpoutCollector{failed: failures{uniqueIDs: true}}
	c.task = &Task{slot: &slot{component: &layout.Component{Spec: layout.Spec{Durable: true}}}}
	done := &message{id: "done"}
	c.openMessage(done)
	c.finishMessage(done)
	for n := range 2 * failuresKept {
		m := &message{id: strconv.Itoa(n)}
		c.openMessage(m)
		c.handBack(m)
	}
	if most := max(int(c.numbered), c.failed.all.Len(), len(c.failed.byIdentity)); most > failuresKept+2 {
		t.Errorf("%d messages are kept", most)
	}
	for c.failed.all.Len() > 0 {
		c.finishMessage(c.failed.take(c.failed.all.Front().Value.(*failure)))
	}
	if got, _, _ := c.recordCommits(); got != "done" {
		t.Errorf("the checkpoint moved to %q, past a message that was never replayed", got)
	}
}
