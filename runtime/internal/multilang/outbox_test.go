package multilang

import (
	"io"
	"os"
	"strings"
	"testing"
)

// Storm's testPollTaskIdsFirst, also with more ids than the pipe has room for.
func TestStormTaskIDsOvertakeWaitingTuples(t *testing.T) {
	childs, ours, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = childs.Close(), ours.Close() }()
	const many = 100_000
	o := newOutbox(ours)
	o.send([]byte("tuple "))
	o.sendTaskIDs([]int{1, 2})
	o.sendTaskIDs(make([]int, many))
	o.sendTaskIDs(nil)
	go o.deliver(t.Context().Done())
	want := "[1,2]\nend\n[" + strings.Repeat("0,", many-1) + "0]\nend\n[]\nend\ntuple "
	got := make([]byte, len(want))
	if _, err := io.ReadFull(childs, got); err != nil || string(got) != want {
		t.Errorf("got %.40q … %q, and %v", got, got[len(got)-40:], err)
	}
}
