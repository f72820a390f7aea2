package multilang

import "testing"

// Storm's testPollTaskIdsFirst.
func TestStormTaskIDsOvertakeWaitingTuples(t *testing.T) {
	o := newOutbox()
	o.send([]byte("tuple "))
	o.sendTaskIDs([]int{1, 2})
	o.sendTaskIDs(nil)
	if got := string(o.take(nil)); got != "[1,2]\nend\n[]\nend\ntuple " {
		t.Errorf("got %q", got)
	}
}
