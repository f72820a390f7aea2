package components

import (
	"strings"
	"testing"
)

func TestSecondOfThreeTasksResumesAfterItsCheckpoint(t *testing.T) {
	for checkpoint, want := range map[string]int{"": 2, "2": 5, "302": 305} {
		var s source
		if err := s.resume(checkpoint, 1, 3); err != nil || s.next != want {
			t.Errorf("after %q comes %d, %v; want %d", checkpoint, s.next, err, want)
		}
	}
}

func TestForeignCheckpointsAreRefused(t *testing.T) {
	for _, checkpoint := range []string{"two", "2 ", "0", "-1", "3", "9223372036854775805", "99999999999999999999"} {
		var s source
		if err := s.resume(checkpoint, 1, 3); err == nil || !strings.Contains(err.Error(), checkpoint) {
			t.Errorf("%q: got %v", checkpoint, err)
		}
	}
}
